package catalog

import (
	"context"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// adoptV1Rules makes a package what OLM v1 sees: it has no default channel and
// no barred entry, and a channel's head is the entry that OLM v1 prefers.
func (p *Package) adoptV1Rules() {
	p.DefaultChannel = ""
	for _, channel := range p.Channels {
		for i := range channel.Entries {
			channel.Entries[i].Barred = false
		}
		if choices := p.Choices(graph.Filter{Channels: []string{channel.Name}}, graph.Entry{}); len(choices) > 0 {
			p.Heads[channel.Name] = choices[0].Name
		}
	}
	for name, bundle := range p.Bundles {
		bundle.Barred = false
		p.Bundles[name] = bundle
	}
}

// ForV1 returns a directory's or an image's catalog as catalogd would serve it.
func ForV1(files Library) Library { return forV1{files} }

type forV1 struct{ Library }

func (f forV1) Read(ctx context.Context, query Query) ([]*Catalog, error) {
	catalogs, err := f.Library.Read(ctx, query)
	for _, each := range catalogs {
		for _, pkg := range each.Packages {
			pkg.adoptV1Rules()
		}
	}
	return catalogs, err
}

// Preferred returns the catalog from which OLM v1 takes a package, or nil if
// none has a bundle that fits. A bundle that is not deprecated wins, and then
// the higher priority. Versions are not compared, and a tie is an error.
func Preferred(catalogs []*Catalog, name string, filter graph.Filter, installed graph.Entry) (*Catalog, error) {
	var current, deprecated []*Catalog
	for _, each := range catalogs {
		pkg := each.Packages[name]
		if pkg == nil {
			continue
		}
		switch choices := pkg.Choices(filter, installed); {
		case len(choices) == 0:
		case choices[0].Deprecation == "":
			current = append(current, each)
		default:
			deprecated = append(deprecated, each)
		}
	}
	if len(current) == 0 {
		current = deprecated
	}
	if len(current) == 0 {
		return nil, nil
	}
	return Highest(name, current)
}

// NoMatch explains that no bundle passes a filter in any of the catalogs, which all have the package.
func NoMatch(catalogs []*Catalog, name string, filter graph.Filter) error {
	all := graph.Package{Name: name}
	for _, each := range catalogs {
		all.Channels = append(all.Channels, each.Packages[name].Channels...)
	}
	highestFirst := func(a, b graph.Entry) int { return b.Version.Compare(a.Version) }
	missing := &graph.NotFoundError{Package: name, Subject: graph.SubjectVersion, Wanted: filter.Range.String()}
	missing.Choices = slices.Compact(graph.Versions(slices.SortedFunc(slices.Values(all.Choices(graph.Filter{Channels: filter.Channels}, graph.Entry{})), highestFirst)))
	var channels, holding []string
	for _, channel := range all.Channels {
		channels = append(channels, channel.Name)
		if slices.ContainsFunc(channel.Entries, func(e graph.Entry) bool { return filter.Range.Contains(e.Version) }) {
			holding = append(holding, channel.Name)
		}
	}
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	if i := slices.IndexFunc(filter.Channels, func(c string) bool { return !slices.Contains(channels, c) }); i >= 0 {
		missing.Subject, missing.Wanted, missing.Choices, holding = graph.SubjectChannel, filter.Channels[i], distinct(channels), nil
	} else if len(filter.Channels) == 1 {
		missing.Channel = filter.Channels[0]
	}
	return advice.On(missing).Detail(advice.DidYouMean(missing.Wanted, missing.Choices), advice.List(string(missing.Subject)+"s", missing.Choices),
		advice.List("channels that have it", distinct(holding)))
}
