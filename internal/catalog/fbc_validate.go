package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/model"
	"github.com/operator-framework/operator-registry/alpha/property"
)

func (a *assembly) checkHeader(header *blob) {
	switch _, err := a.pkg.Channel(header.DefaultChannel); {
	case header.Schema == "":
		a.fault(header, "there is no %s document for it", schemaPackage)
	case header.DefaultChannel == "":
		a.fault(header, "it has no defaultChannel")
	case err != nil:
		a.fault(header, "its default channel %q does not exist", header.DefaultChannel)
	}
}

func (a *assembly) checkBundles(bundles []*blob) {
	listed := map[string]bool{}
	for _, channel := range a.pkg.Channels {
		for _, entry := range channel.Entries {
			listed[entry.Name] = true
		}
	}
	releases := map[property.Package]string{}
	for _, bundle := range bundles {
		if !listed[bundle.Name] {
			a.fault(bundle, "bundle %q is in no channel", bundle.Name)
		}
		if release, ok := declaredPackage(bundle); ok && releases[release] != "" {
			a.fault(bundle, "bundles %q and %q both have version %s", releases[release], bundle.Name, release.Version)
		} else if ok {
			releases[release] = bundle.Name
		}
	}
}

// checkEdges asks opm's own rules about a channel's graph, so that it passes here only if opm serves it.
func (a *assembly) checkEdges(source *blob) {
	pkg := &model.Package{Name: a.pkg.Name}
	channel := &model.Channel{Package: pkg, Name: source.Name, Bundles: map[string]*model.Bundle{}}
	// The bundles have checks of their own, so these stand-ins carry only what opm insists on.
	properties := []property.Property{property.MustBuildPackage(pkg.Name, "0.0.0")}
	for _, entry := range source.Entries {
		channel.Bundles[entry.Name] = &model.Bundle{
			Package: pkg, Channel: channel, Name: entry.Name, Image: entry.Name, Properties: properties,
			Replaces: entry.Replaces, Skips: entry.Skips, SkipRange: entry.SkipRange,
		}
	}
	if err := channel.Validate(); err != nil {
		for _, problem := range leavesOf(err.Error()) {
			a.fault(source, "channel %q: %s", source.Name, abridged(problem))
		}
	}
}

// leavesOf flattens the tree in which opm reports a channel's faults, and gives them a stable order.
func leavesOf(tree string) []string {
	var leaves []string
	var branch string
	for _, line := range strings.Split(tree, "\n")[1:] {
		text := strings.TrimLeft(line, "├└│─ ")
		switch nested := !strings.HasPrefix(line, "├") && !strings.HasPrefix(line, "└"); {
		case nested:
			leaves = append(leaves, branch+" "+text)
		case strings.HasSuffix(text, ":"):
			branch = strings.TrimPrefix(text, "invalid ")
		default:
			leaves = append(leaves, text)
		}
	}
	slices.Sort(leaves)
	return leaves
}

// abridged cuts short the list of bundles that some of opm's messages end with.
func abridged(problem string) string {
	const most = 5
	items := strings.Split(problem, ", ")
	if len(items) <= most {
		return problem
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}
