package olmv1

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// way returns the hops of the route or, if there are none, the one release that is to be installed or to stay.
func (s shelf) way(filter graph.Filter, installed graph.Entry, avoided ...string) (hops []release, err error) {
	var target release
	if installed.Name == "" {
		target, err = s.resolve(filter, installed)
	} else {
		hops, target, err = s.route(filter, installed, avoided...)
	}
	if err == nil && len(hops) == 0 {
		hops = []release{target}
	}
	return hops, err
}

// route returns the fewest hops to the best bundle that the filter admits and
// the edges lead to. It has none if that is the installed one, which it also returns.
func (s shelf) route(filter graph.Filter, installed graph.Entry, avoided ...string) (hops []release, target release, err error) {
	targets, routes := s.reachable(filter, installed, avoided...)
	if len(targets) == 0 {
		return nil, target, s.noRoute(filter, installed)
	}
	if target, err = bestOf(targets); err != nil {
		return nil, target, err
	}
	// At each hop OLM consults all the catalogs again.
	from := installed
	for _, hop := range routes[target.offer.source] {
		asked := filter
		if hop.Name != target.Name {
			asked.Range = graph.Exactly(hop.Version)
		}
		chosen, err := s.resolve(asked, from)
		if err != nil {
			return nil, target, err
		}
		if chosen.Name != hop.Name {
			return nil, target, strays(from, chosen, target, hop.Name)
		}
		hops, from = append(hops, chosen), hop
	}
	next, err := s.resolve(filter, target.Entry)
	if err == nil && next.Name != target.Name {
		err = strays(target.Entry, next, target, "stay there")
	}
	return hops, target, err
}

// reachable returns each catalog's best bundle that the filter admits and the edges lead to, and the hops to it.
func (s shelf) reachable(filter graph.Filter, installed graph.Entry, avoided ...string) (targets []release, routes map[*catalog.Catalog][]graph.Entry) {
	routes = map[*catalog.Catalog][]graph.Entry{}
	for _, each := range s.offers {
		all, choices := each.Routes(filter, installed, avoided...), each.Choices(filter, graph.Entry{})
		if i := slices.IndexFunc(choices, func(e graph.Entry) bool { return all[e.Name] != nil }); i >= 0 {
			targets, routes[each.source] = append(targets, release{choices[i], each}), all[choices[i].Name]
		}
	}
	return targets, routes
}

func strays(from graph.Entry, chosen, target release, instead string) error {
	return advice.Errorf("after %s, OLM v1 would take %s from catalog %s, and not %s", from.Version, chosen.Name, chosen.offer.source, instead).
		Try("Keep to one catalog, as with --catalog " + target.offer.source.String())
}

func (s shelf) noRoute(filter graph.Filter, installed graph.Entry) error {
	wanted := s.newestFirst(filter)
	if len(wanted) == 0 {
		return s.noMatch(filter)
	}
	const certify = "--upgrade-constraint-policy SelfCertified, on your own authority that it is safe."
	if wanted[0].Version.LT(installed.Version) {
		return advice.Errorf("%s is older than the installed %s", wanted[0].Version, installed.Version).Try("To downgrade, add " + certify)
	}
	var reachable []semver.Version
	for _, each := range s.offers {
		for _, route := range each.Routes(filter, installed) {
			if len(route) > 0 {
				reachable = append(reachable, route[len(route)-1].Version)
			}
		}
	}
	failure := advice.Errorf("no upgrade path leads from %s to %s%s", installed.Version, wanted[0].Version, inChannels(filter))
	if len(reachable) > 0 {
		failure.Detail("the newest version within reach is " + slices.MaxFunc(reachable, semver.Version.Compare).String())
	}
	return failure.Try("To jump there, add " + certify)
}

func inChannels(filter graph.Filter) string {
	if len(filter.Channels) == 0 {
		return ""
	}
	return " " + advice.List("in channels", filter.Channels)
}
