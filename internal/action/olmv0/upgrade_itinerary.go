package olmv0

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/internal/resolve"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// itinerary is one operator's upgrade, worked out and checked against its catalog.
type itinerary struct {
	*mover
	operator     olm.Operator
	subscription *v1alpha1.Subscription
	goal         goal
	route        plan.Route
	// beyond is set when OLM would go on from the route's target.
	beyond bool
	// moved are the neighbours that the hops need upgraded.
	moved    []string
	findings []check.Finding
}

// heldError says that other operators' requirements, not the graph, are in the way.
type heldError struct{ error }

func (e heldError) Unwrap() error { return e.error }

// chart works out an upgrade. When the goal is out of reach it returns the
// itinerary as far as OLM would go, together with the refusal.
func (s *session) chart(ctx context.Context, reader *catalog.Reader, state olm.Namespace, operator olm.Operator, wanted goal) (*itinerary, error) {
	subscription, from, err := startingPoint(state, operator)
	if err != nil {
		return nil, err
	}
	wanted.channel = cmp.Or(wanted.channel, subscription.Spec.Channel)
	wanted.switching = wanted.channel != subscription.Spec.Channel
	it := &itinerary{
		mover: &mover{session: s, pkg: operator.Package}, operator: operator, subscription: subscription,
		goal: wanted, route: plan.Route{Package: operator.Package, From: from},
	}
	it.resume(state, operator, from.Name)
	source, err := reader.Open(ctx, olm.CatalogOf(subscription), state.Name)
	if err != nil {
		return nil, err
	}
	pkg, err := source.Package(operator.Package)
	if err != nil {
		return nil, err
	}
	forecaster := &forecaster{reader: reader, state: state, home: source}
	var refusal error
	if source.Uncharted != "" {
		refusal = it.aim(source, pkg)
	} else {
		refusal = it.navigate(ctx, forecaster, pkg)
	}
	if err := it.checkAhead(ctx, forecaster, pkg); err != nil {
		return nil, err
	}
	return it, refusal
}

// startingPoint returns the bundle that is installed, or that an approved plan is installing right now.
func startingPoint(state olm.Namespace, operator olm.Operator) (*v1alpha1.Subscription, graph.Entry, error) {
	subscription, err := intactSubscription(operator)
	if err != nil {
		return nil, graph.Entry{}, err
	}
	if approved := state.ApprovedPlan(subscription, subscription.Status.CurrentCSV); approved != nil && olm.IsUnderWay(approved) {
		change, _ := olm.ChangeTo(approved, operator.Package)
		return subscription, entryOf(change.Traits), nil
	}
	if operator.CSV() == nil {
		return nil, graph.Entry{}, advice.Errorf("operator %q has a Subscription, but no CSV to upgrade from", operator.Package).
			Try("Finish its install first.", advice.Plugin("install", operator.Package, "-n", operator.Namespace))
	}
	return subscription, entryOf(operator.Traits()), nil
}

// navigate finds the hops on the graph, round the bundles whose dependencies OLM could not meet.
func (it *itinerary) navigate(ctx context.Context, f *forecaster, pkg *catalog.Package) error {
	open := pkg.Package
	var conflicts []string
	for {
		hops, err := it.goal.hopsFrom(pkg.Package, open, it.route.From)
		noPath, refused := errors.AsType[*graph.NoPathError](err)
		if refused {
			hops = noPath.Reachable
		} else if err != nil {
			return explainRoute(err, pkg.Package, it.goal.version, it.namespace)
		}
		blocked, conflict, err := it.firstBlocked(ctx, f, pkg, hops)
		if err != nil {
			return err
		}
		if conflict != nil {
			open, conflicts = open.Barring(blocked.Name), append(conflicts, fmt.Sprintf("%s: %v", blocked.Version, conflict))
			continue
		}
		it.route.Hops = hops
		successors, _ := open.Successors(it.goal.channel, it.route.Target())
		it.beyond = len(successors) > 0
		switch {
		case !refused:
			return nil
		case len(conflicts) == 0:
			return explainNoPath(noPath, pkg.Package, it.namespace)
		default:
			return heldError{advice.Errorf("OLM cannot take %s to %s, because of dependencies", pkg.Name, noPath.To.Version).
				Detail(check.Abridge(conflicts)...).Detail(advice.List("reachable", graph.Versions(hops))).
				Try("Add a catalog with what is missing, or upgrade or remove the operator that is in the way.", advice.Plugin("list", "-n", it.namespace))}
		}
	}
}

func (it *itinerary) firstBlocked(ctx context.Context, f *forecaster, pkg *catalog.Package, hops []graph.Entry) (graph.Entry, *resolve.Conflict, error) {
	if slices.Contains(it.rules.SkipPreflight, check.CodeDependencies) {
		return graph.Entry{}, nil, nil
	}
	neighbours := installedMembers(f.state, pkg.Name)
	for _, hop := range hops {
		outcome, err := f.admit(ctx, neighbours, pkg.Bundles[hop.Name].Traits)
		if conflict, ok := errors.AsType[*resolve.Conflict](err); ok {
			return hop, conflict, nil
		} else if err != nil {
			return hop, nil, err
		}
		neighbours = outcome.members
	}
	return graph.Entry{}, nil, nil
}

// aim picks the target in a catalog whose edges are unknown.
func (it *itinerary) aim(source *catalog.Catalog, pkg *catalog.Package) error {
	from := it.route.From
	it.findings = warnIfUncharted(source)
	it.route.Uncharted, it.route.Limit = true, it.goal.steps
	if !it.goal.version.IsZero() && !it.goal.version.IsRange() && it.goal.version.Matches(from) {
		return nil
	}
	channel, target, err := source.Select(pkg, it.goal.channel, it.goal.version)
	switch {
	case err != nil:
		return explainChoice(err, pkg.Package, it.goal.version)
	case target.Version.LT(from.Version):
		return explainNoPath(&graph.NoPathError{Channel: channel.Name, From: from, To: target}, pkg.Package, it.namespace)
	case target.Name != from.Name:
		it.route.Hops = []graph.Entry{target}
	}
	it.beyond = target.Name != pkg.Heads[channel.Name] || (it.goal.steps > 0 && target.Name != from.Name)
	return nil
}

// checkAhead checks every hop as far as the catalog reveals it, before the first is taken.
func (it *itinerary) checkAhead(ctx context.Context, f *forecaster, pkg *catalog.Package) error {
	neighbours, scope := installedMembers(f.state, pkg.Name), f.state.ScopeOf(it.operator)
	var provided []olm.API
	for _, hop := range it.route.Hops {
		bundle := pkg.Bundles[hop.Name].Traits
		outcome, err := f.admit(ctx, neighbours, bundle)
		if conflict, ok := errors.AsType[*resolve.Conflict](err); ok {
			outcome.members, outcome.findings = neighbours, append(outcome.findings, conflictFinding(conflict, it.namespace))
		} else if err != nil {
			return err
		}
		findings, err := it.checkArrivals(ctx, f, bundle, outcome, scope, provided)
		if err != nil {
			return err
		}
		neighbours, it.findings, it.moved = outcome.members, append(it.findings, findings...), append(it.moved, packagesOfMembers(outcome.moved)...)
		for _, member := range append(outcome.added, resolve.Member{Traits: bundle}) {
			provided = append(provided, member.Provides...)
		}
	}
	channel, _ := pkg.Channel(it.goal.channel)
	target, _ := channel.Entry(it.route.Target().Name)
	it.findings = append(it.findings, check.Deprecations(pkg.Package, channel, target)...)
	if head := pkg.Heads[channel.Name]; head == it.route.Target().Name && it.goal.version.IsZero() && !it.route.Uncharted {
		it.findings = append(it.findings, newerElsewhere(pkg.Package, channel.Name, it.route.Target(), it.namespace)...)
	}
	return nil
}
