package olmv0

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// verifyLimit is how long OLM gets to recover. The diagnosis that follows has the last word.
const verifyLimit = 3 * time.Minute

// verify returns the step that waits until the repaired operators run or await approval.
func (r *repairer) verify() plan.Step {
	return plan.Step{
		Verb: plan.VerbWait, Description: "Wait until OLM has recovered in namespace " + r.namespace,
		Do: func(ctx context.Context, run *plan.Run) error {
			deadline, nudged := time.Now().Add(verifyLimit), time.Now()
			err := r.await(ctx, run, func(snapshot *diagnose.Snapshot) (plan.Progress, error) {
				progress := r.recovery(snapshot)
				progress.LookAgain = nudgeInterval
				switch {
				case time.Now().After(deadline):
					return plan.Progress{Done: true}, nil
				case !progress.Done && time.Since(nudged) >= nudgeInterval && len(snapshot.Subscriptions) > 0:
					nudged = time.Now()
					return progress, r.nudge(ctx, snapshot.Subscriptions[0])
				default:
					return progress, nil
				}
			})
			if _, hopeless := errors.AsType[*check.Failure](err); hopeless && ctx.Err() == nil {
				return nil
			}
			return err
		},
	}
}

func (r *repairer) recovery(snapshot *diagnose.Snapshot) plan.Progress {
	progress := plan.Progress{Lasting: lasting}
	var packages []string
	for _, operator := range snapshot.Operators() {
		if slices.ContainsFunc(r.repaired, func(f diagnose.Finding) bool { return f.Concerns(operator.Package) }) {
			packages = append(packages, operator.Package)
			progress.Blocker = cmp.Or(progress.Blocker, r.recoveryBlocker(snapshot.Namespace, operator))
		}
	}
	progress.Faults = faults(snapshot, packages, slices.Concat(beforeApproval, afterApproval)...)
	for i, fault := range progress.Faults {
		// OLM clears that condition only once the new Job has succeeded.
		if fault.Stage == diagnose.StageUnpack && fault.Object.Kind == v1alpha1.SubscriptionKind {
			progress.Faults[i].Patience = 0
		}
	}
	progress.Done = progress.Blocker == "" && len(progress.Faults) == 0
	progress.Blocker = cmp.Or(progress.Blocker, "the repairs to hold")
	return progress
}

func (r *repairer) recoveryBlocker(state olm.Namespace, operator olm.Operator) string {
	subscription := operator.Subscription()
	if subscription == nil {
		return rolloutBlocker(operator, olm.Change{})
	}
	stalled := slices.ContainsFunc(r.repaired, func(f diagnose.Finding) bool { return f.Repair.Action == diagnose.RestartResolution })
	chosen := subscription.Status.CurrentCSV
	switch approved := state.ApprovedPlan(subscription, chosen); {
	case state.BestWaitingPlan(operator.Package) != nil && operator.CSV() == nil:
		return ""
	case state.BestWaitingPlan(operator.Package) != nil:
		return rolloutBlocker(operator, olm.Change{})
	case chosen == "", stalled && subscription.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == corev1.ConditionTrue:
		return "OLM to resolve " + operator.Package
	case approved != nil && olm.IsUnderWay(approved):
		return "InstallPlan " + approved.Name + " to complete"
	case !operator.HasCSV(chosen):
		return chosen + " to be created"
	default:
		return rolloutBlocker(operator, olm.Change{Traits: olm.Traits{Name: chosen}})
	}
}
