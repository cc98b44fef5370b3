package browse

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// GraphRequest says which channel to chart, and which path on it. Empty fields follow what is installed.
type GraphRequest struct {
	Package  string
	Channel  string
	From, To graph.Selector
	// Installed is nil when the package is not installed, or there is no cluster.
	Installed *olm.Installation
}

// Graph charts a channel. When no path leads to the target, it returns the chart together with the error.
func (b *Browser) Graph(ctx context.Context, request GraphRequest) (*chart.Chart, error) {
	installed := cmp.Or(request.Installed, &olm.Installation{})
	outline, err := b.one(ctx, request.Package, installed.Catalog)
	if err != nil {
		return nil, err
	}
	source, pkg, err := b.charted(ctx, outline, request.Package)
	if err != nil {
		return nil, err
	}
	followed := installed.Channel
	if holding := catalog.ChannelsWith(pkg.Package, graph.Named(installed.Entry.Name)); followed == "" && request.Installed != nil && len(holding) > 0 {
		// A Subscription that names no channel follows whichever has its bundle.
		followed = holding[0]
	}
	channel, err := pkg.Channel(cmp.Or(request.Channel, likeliestChannel(pkg.Package, request, followed)))
	if err != nil {
		return nil, catalog.ExplainChoice(err, pkg.Package, graph.Selector{})
	}
	trip := chart.Trip{Installed: installed.Entry.Name}
	if trip.From, err = b.start(source, pkg, channel, request); err != nil {
		return nil, err
	}
	var drawn *chart.Chart
	if source.Uncharted != "" {
		b.note(check.NotRun("the edges and the path are unknown: "+source.Uncharted, codePath)...)
		drawn = chart.Listing(channel, pkg.Heads[channel.Name], trip)
	} else {
		if err = route(&trip, source, pkg, channel, request.To); err != nil && !errors.As(err, new(*graph.NoPathError)) && !errors.As(err, new(*graph.BrokenChannelError)) {
			return nil, err
		}
		drawn = chart.New(channel, trip)
	}
	if err != nil {
		drawn.Path = nil
	}
	drawn.Package, drawn.Catalog, drawn.OtherChannels = pkg.Name, source.String(), []string{}
	for _, other := range pkg.PreferredChannels() {
		if other.Name != channel.Name {
			drawn.OtherChannels = append(drawn.OtherChannels, other.Name)
		}
	}
	b.noteDeprecations(pkg.Package, channel)
	return drawn, err
}

func (b *Browser) noteDeprecations(pkg graph.Package, channel graph.Channel) {
	for _, each := range deprecationsOf(pkg, channel, graph.Entry{}) {
		b.note(check.Warnf(codeDeprecated, "%s %s is deprecated: %s", each.Subject, each.Name, each.Message))
	}
}

func (b *Browser) noteDropped(start graph.Entry) {
	b.note(check.Notef(codePath, "%s is not in the catalog, so its first hop is known only from skipRanges", start.Version))
}

// needsStart is for a path with no start, which is an error only if it has a target.
func needsStart(pkg string, to graph.Selector) error {
	if to.IsZero() {
		return nil
	}
	return advice.Errorf("a path to %s needs a start, and %s is not installed here", to, pkg).Try("Give one with --from.")
}

// likeliestChannel prefers the followed channel, and then the default one, among those that have the versions in question.
func likeliestChannel(pkg graph.Package, request GraphRequest, followed string) string {
	names := catalog.ChannelsWith(pkg, request.To)
	if len(names) == 0 {
		return pkg.PreferredChannels()[0].Name
	}
	withStart := catalog.ChannelsWith(pkg, request.From)
	if both := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(withStart, name) }); len(both) > 0 {
		names = both
	}
	if slices.Contains(names, followed) {
		return followed
	}
	return names[0]
}

// start returns the bundle that the path begins at, or nil if there is no path to show.
func (b *Browser) start(source *catalog.Catalog, pkg *catalog.Package, channel graph.Channel, request GraphRequest) (*graph.Entry, error) {
	switch {
	case request.From.IsZero() && request.Installed != nil:
		return &request.Installed.Entry, nil
	case request.From.IsZero():
		return nil, needsStart(pkg.Name, request.To)
	}
	entry, err := find(source, pkg, channel, request.From)
	if err == nil {
		return &entry, nil
	}
	// Catalogs drop old releases, and a skipRange still leads on from them.
	if version, exact := request.From.Version(); exact && errors.As(err, new(*graph.NotFoundError)) {
		dropped := graph.Entry{Version: version}
		if successors, _ := pkg.Successors(channel.Name, dropped); len(successors) > 0 {
			b.noteDropped(dropped)
			return &dropped, nil
		}
	}
	return nil, err
}

// find returns the selected bundle, from the channel if it is there.
func find(source *catalog.Catalog, pkg *catalog.Package, channel graph.Channel, selector graph.Selector) (graph.Entry, error) {
	var name string
	if names := catalog.ChannelsWith(pkg.Package, selector); slices.Contains(names, channel.Name) {
		name = channel.Name
	} else if len(names) > 0 {
		name = names[0]
	}
	_, entry, err := source.Select(pkg, name, selector)
	if err != nil {
		return entry, catalog.ExplainChoice(err, pkg.Package, selector)
	}
	return entry, nil
}

// route fills in the hops of a trip, up to the target if there is one.
func route(trip *chart.Trip, source *catalog.Catalog, pkg *catalog.Package, channel graph.Channel, to graph.Selector) (err error) {
	if trip.From == nil {
		return nil
	}
	if trip.Ahead, err = pkg.Path(channel.Name, *trip.From); err != nil || to.IsZero() {
		trip.Hops = trip.Ahead
		return err
	}
	// Of a range, the target is the furthest stop within it.
	for i, hop := range slices.Backward(trip.Ahead) {
		if to.IsRange() && to.Matches(hop) {
			trip.Hops = trip.Ahead[:i+1]
			return nil
		}
	}
	target, err := find(source, pkg, channel, to)
	if err != nil {
		return err
	}
	if trip.Hops, err = pkg.PathTo(channel.Name, *trip.From, target); err != nil {
		return advice.On(err).Detail(advice.List("reachable", graph.Versions(trip.Ahead)))
	}
	return nil
}
