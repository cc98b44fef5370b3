package olmv1

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// This file is for an update that lacks its installer account, or the catalogs.

// planRestoring ends in a failure if more was asked for, so that no script takes the repair for the update.
func (u *update) planRestoring(ctx context.Context) (*plan.Plan, error) {
	if u.installer == nil {
		return nil, nil
	}
	restoring, err := u.installer.planRestoring(ctx)
	if restoring != nil && (u.request.Upgrade || len(describeChanges(u.live, u.wanted)) > 0) {
		leaveUnfinished(restoring, fmt.Sprintf("%s is back, but the extension has not been changed yet", u.installer.ref()))
	}
	return restoring, err
}

// leaveUnfinished has a plan fail after its last step.
func leaveUnfinished(p *plan.Plan, why string) {
	if len(p.Steps) == 0 {
		p.Add(plan.Idle("Nothing to do yet"))
	}
	p.Finish(func(_ context.Context, run *plan.Run) error {
		run.Commit()
		return advice.Errorf("%s", why).Try("Run the same command again.")
	})
}

// proceedBlind goes on without the catalogs, which leaves open whether OLM will drop a CRD.
func (u *update) proceedBlind(ctx context.Context, why error) error {
	if u.installer != nil || u.movesPin() {
		return why
	}
	u.plan.Note(check.NotRun(why.Error(), check.CodeVersion, check.CodeDependencies, check.CodeInstallMode, check.CodeOperands)...)
	if equality.Semantic.DeepEqual(u.live.Spec, u.wanted.Spec) {
		return nil
	}
	types, err := typesOf(ctx, u.cluster, u.live.Name)
	if err != nil {
		return err
	}
	uses, err := usesUnderV0(ctx, u.cluster, slices.DeleteFunc(slices.Clone(types), isUnowned))
	if len(uses) > 0 {
		return advice.Errorf("cannot tell whether the update drops a CRD that operators of OLM v0 use: %w", why).Detail(check.Abridge(uses)...)
	}
	if err != nil || u.request.Yes {
		return err
	}
	operands, err := operand.Find(ctx, u.cluster, operand.Everywhere, types...)
	if err != nil || len(operands) == 0 {
		return err
	}
	return advice.Errorf("cannot tell whether the update drops a CRD, which would destroy its objects: %w", why).
		Detail(check.Abridge(operand.Describe(operands))...).Try("Add --yes to take that risk.")
}
