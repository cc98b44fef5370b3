package olmv0

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/resolve"
)

// check runs all that can be checked before OLM has made a plan.
func (in *installation) check(ctx context.Context, scope olm.Scope) error {
	bundle, forecaster := in.choice.traits(), &forecaster{reader: in.reader, state: in.state, home: in.choice.catalog}
	outcome, err := forecaster.admit(ctx, installedMembers(in.state, bundle.Package), bundle)
	if conflict, ok := errors.AsType[*resolve.Conflict](err); ok {
		outcome.findings = append(outcome.findings, conflictFinding(conflict, in.state.Name))
	} else if err != nil {
		return err
	}
	findings, err := in.mover.checkArrivals(ctx, forecaster, bundle, outcome, scope, nil)
	if err != nil {
		return err
	}
	if in.choice.csv != nil && len(bundle.Provides) == 0 {
		bundle.Provides = olm.OwnedAPIs(in.choice.csv)
	}
	newcomers := []olm.Traits{bundle}
	for _, member := range outcome.added {
		newcomers = append(newcomers, member.Traits)
	}
	clashes, err := in.mover.preflight.newcomers(ctx, in.state, scope, newcomers...)
	if err != nil {
		return err
	}
	shown, err := in.request.SkipPreflight.Judge(append(findings, clashes...))
	in.plan.Note(slices.Concat(
		warnIfUncharted(in.choice.catalog), check.Deprecations(in.choice.pkg.Package, in.choice.channel, in.choice.entry), shown,
		warnOfBystanders(append(waitingNeighbours(in.state, bundle.Package), packagesOfMembers(outcome.moved)...), in.request.Rules))...)
	return err
}
