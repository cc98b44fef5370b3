package olmv1

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// planGrants extends the installer just before each hop.
func (u *update) planGrants(ctx context.Context, hops []*hop) error {
	if u.installer == nil {
		return nil
	}
	held, err := u.installer.rules(ctx)
	if err != nil {
		return err
	}
	all := bundle.Rules{}
	for _, each := range hops {
		if each.needs, err = u.installer.needs(each.inspection, u.wanted); err != nil {
			return err
		}
		all = all.With(each.needs)
	}
	if u.plan.Grants, err = u.installer.grants(ctx, held, all); err != nil {
		return err
	}
	for _, each := range hops {
		if each != u.stay || len(u.plan.Grants) > 0 || !olm.IsApplied(u.live) {
			each.preparations = append(each.preparations, u.installer.extend(each.needs, each.Name).Committing())
		}
	}
	return nil
}

// planLosses announces the objects of each CRD that a hop drops, since OLM deletes such a CRD.
func (u *update) planLosses(ctx context.Context) error {
	crds, err := typesOf(ctx, u.cluster, u.live.Name)
	if err != nil {
		return err
	}
	running, err := isRunning(ctx, u.cluster, u.live)
	if err != nil {
		return err
	}
	for _, each := range u.hops {
		drops := each.drops(crds)
		if err := u.spareV0(ctx, each, drops); err != nil {
			return err
		}
		for _, dropped := range drops {
			operands, err := operand.Find(ctx, u.cluster, operand.Everywhere, dropped)
			if err != nil {
				return fmt.Errorf("%s drops a CRD, whose objects cannot be seen: %w", each.Name, err)
			}
			finding := check.Warnf(check.CodeOperands, "%s no longer has CRD %s, so OLM deletes it with its %s", each.Name, dropped.Name, advice.Count(len(operands), "object"))
			if len(operands) == 0 {
				finding = check.Notef(check.CodeOperands, "%s no longer has CRD %s, which is empty, so OLM deletes it", each.Name, dropped.Name)
			}
			u.plan.Note(finding)
			u.plan.Destroy(operands)
			for _, object := range operands {
				each.consented = append(each.consented, object.GetUID())
			}
			// Without the manifests the CRD may yet stay, so its objects are left to OLM.
			if each.manifests != nil && len(operands) > 0 {
				deletions := plan.DeleteOperands(u.cluster, u.live.Name, operands, plan.Caretaker{Installed: true, Running: running})
				deletions[0] = deletions[0].Provided(func(ctx context.Context) error { return u.guardLosses(ctx, each) })
				each.preparations = append(each.preparations, deletions...)
			}
		}
		crds = slices.DeleteFunc(crds, func(t operand.Type) bool { return !each.keeps(t) })
	}
	return nil
}

func (u *update) spareV0(ctx context.Context, next *hop, dropped []operand.Type) error {
	uses, err := usesUnderV0(ctx, u.cluster, dropped)
	if len(uses) == 0 {
		return err
	}
	return advice.Errorf("%s drops CRDs that operators of OLM v0 use, and OLM v1 would delete them", next.Name).
		Detail(check.Abridge(uses)...).Try("Stop at an earlier version with --version, or uninstall those operators first.")
}
