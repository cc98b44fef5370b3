package olmv0

import (
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// goal says how far an upgrade should go.
type goal struct {
	channel string
	// switching is set when the channel is not the Subscription's.
	switching bool
	version   graph.Selector
	steps     int
}

// hopsFrom returns the hops to the goal along OLM's own path. Bundles that
// open has barred are off that path, yet may still be the target.
func (g goal) hopsFrom(pkg, open graph.Package, from graph.Entry) ([]graph.Entry, error) {
	path, err := open.Path(g.channel, from)
	if err != nil {
		return nil, err
	}
	target, err := g.target(pkg, from, path)
	if err != nil {
		return nil, err
	}
	hops, err := open.PathTo(g.channel, from, target)
	// With only a number of hops to take, the head need not be within reach.
	if err != nil && g.version.IsZero() && g.steps > 0 && len(path) >= g.steps {
		hops, err = path, nil
	}
	if g.steps > 0 && len(hops) > g.steps {
		hops = hops[:g.steps]
	}
	return hops, err
}

func (g goal) target(pkg graph.Package, from graph.Entry, path []graph.Entry) (graph.Entry, error) {
	stops := append([]graph.Entry{from}, path...)
	if g.version.IsZero() && g.channel == "" {
		return stops[len(stops)-1], nil
	}
	// Staying put is no reason to follow a channel that leads nowhere from here.
	if channel, _ := pkg.Channel(g.channel); g.switching && len(path) == 0 {
		if _, member := channel.Entry(from.Name); !member && g.version.Matches(from) {
			g.version = graph.Selector{}
		}
	}
	if g.version.IsRange() {
		for _, stop := range slices.Backward(stops) {
			if g.version.Matches(stop) {
				return stop, nil
			}
		}
	}
	// The installed bundle may have left the catalog, and is still where one can stay.
	if !g.version.IsZero() && g.version.Matches(from) && !slices.ContainsFunc(path, func(e graph.Entry) bool { return e.Version.String() == g.version.String() }) {
		return from, nil
	}
	_, target, err := pkg.Select(g.channel, g.version)
	if others := catalog.ChannelsWith(pkg, g.version); err != nil && !g.version.IsZero() && len(others) > 0 && !slices.Contains(others, g.channel) {
		// It is in another channel, which explainNoPath will name.
		_, target, err = pkg.Select(others[0], g.version)
	}
	return target, err
}
