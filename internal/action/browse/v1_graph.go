package browse

import (
	"context"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// V1GraphRequest says which channels to chart, and which path on them. Empty fields follow the extension.
type V1GraphRequest struct {
	Package  string
	Channels []string
	From, To graph.Selector
	// Installed and Following come from the package's ClusterExtension, and are zero if it has none.
	Installed graph.Entry
	Following graph.Filter
}

// GraphV1 is Graph with the rules of OLM v1.
func (b *Browser) GraphV1(ctx context.Context, request V1GraphRequest) (*chart.Chart, error) {
	filter := graph.Filter{Channels: request.Channels, SelfCertified: request.Following.SelfCertified}
	if len(filter.Channels) == 0 {
		filter.Channels = request.Following.Channels
	}
	// The extension's range decides the catalog, as in OLM, although the chart goes beyond it.
	limited := filter
	limited.Range = request.Following.Range
	source, pkg, err := b.preferred(ctx, request.Package, limited, request.Installed)
	if err != nil && !limited.Range.IsZero() {
		source, pkg, err = b.preferred(ctx, request.Package, filter, request.Installed)
	}
	if err != nil {
		return nil, err
	}
	trip := chart.Trip{Installed: request.Installed.Name}
	if trip.From, err = b.startV1(pkg.Package, filter, request); err != nil {
		return nil, err
	}
	if trip.From != nil {
		trip.Ahead = pkg.Ascent(filter, *trip.From)
		trip.Hops = trip.Ahead
	}
	if !request.To.IsZero() {
		target, err := findV1(pkg.Package, filter, request.To)
		if err != nil {
			return nil, err
		}
		if trip.Hops = routeV1(pkg.Package, filter, *trip.From, request.To); trip.Hops == nil {
			drawn := b.chartV1(source.String(), pkg.Package, filter, trip)
			drawn.Path = nil
			return drawn, advice.On(&graph.NoPathError{Channel: drawn.Channel, From: *trip.From, To: target}).Detail(advice.List("reachable", graph.Versions(trip.Ahead)))
		}
	}
	if held := request.Following.Range; request.From.IsZero() && slices.ContainsFunc(trip.Hops, func(e graph.Entry) bool { return !held.Contains(e.Version) }) {
		b.note(check.Notef(codePath, "the extension asks for version %s, so OLM v1 does not take this path by itself", held))
	}
	return b.chartV1(source.String(), pkg.Package, filter, trip), nil
}

func (b *Browser) chartV1(source string, pkg graph.Package, filter graph.Filter, trip chart.Trip) *chart.Chart {
	drawn := chart.ForV1(pkg, filter.Channels, trip)
	drawn.Package, drawn.Catalog, drawn.OtherChannels = pkg.Name, source, []string{}
	for _, channel := range pkg.Channels {
		if slices.Contains(drawn.Channels, channel.Name) {
			b.noteDeprecations(pkg, channel)
		} else {
			drawn.OtherChannels = append(drawn.OtherChannels, channel.Name)
		}
	}
	return drawn
}

// startV1 returns the bundle that the path begins at, or nil if there is no path to show.
func (b *Browser) startV1(pkg graph.Package, filter graph.Filter, request V1GraphRequest) (*graph.Entry, error) {
	switch {
	case request.From.IsZero() && request.Installed.Name != "":
		return &request.Installed, nil
	case request.From.IsZero():
		return nil, needsStart(pkg.Name, request.To)
	}
	entry, err := findV1(pkg, filter, request.From)
	if version, exact := request.From.Version(); exact && err != nil {
		// Without a name, it would pass for a first install.
		if dropped := (graph.Entry{Name: version.String(), Version: version}); len(pkg.Choices(filter, dropped)) > 0 {
			b.noteDropped(dropped)
			return &dropped, nil
		}
	}
	return &entry, err
}

// findV1 returns the best of the selected bundles, from the filter's channels if they have one.
func findV1(pkg graph.Package, filter graph.Filter, selector graph.Selector) (graph.Entry, error) {
	all := pkg.Choices(graph.Filter{}, graph.Entry{})
	for _, entry := range slices.Concat(pkg.Choices(filter, graph.Entry{}), all) {
		if selector.Matches(entry) {
			return entry, nil
		}
	}
	slices.SortFunc(all, highestFirst)
	return graph.Entry{}, advice.On(&graph.NotFoundError{Package: pkg.Name, Subject: graph.SubjectVersion, Wanted: selector.String()}).
		Detail(advice.List("versions", graph.Versions(all)))
}

// routeV1 returns the fewest hops to the best selected bundle that pins can lead to, or nil if there is none.
func routeV1(pkg graph.Package, filter graph.Filter, from graph.Entry, to graph.Selector) []graph.Entry {
	routes := pkg.Routes(filter, from)
	for _, entry := range append(pkg.Choices(filter, graph.Entry{}), from) {
		if route, reached := routes[entry.Name]; reached && to.Matches(entry) {
			return route
		}
	}
	return nil
}
