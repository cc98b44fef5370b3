package olmv0

import (
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// planOperator removes the Subscriptions first, so that OLM plans nothing more, and then the CSVs.
func (r *removal) planOperator(its *belongings) {
	m := &mover{session: r.session, pkg: its.Package}
	for _, subscription := range its.Subscriptions {
		r.plan.Add(plan.Delete(r.cluster, subscription, true))
	}
	for _, csv := range its.CSVs {
		r.plan.Add(plan.Delete(r.cluster, csv, false))
	}
	if its.Exists() {
		r.plan.EndWith(its.remains()...)
	}
	lingers := slices.ContainsFunc(r.state.InstallPlans, func(p *v1alpha1.InstallPlan) bool {
		return olm.IsWaiting(p) && slices.ContainsFunc(olm.Changes(p), m.isOwn)
	})
	if !its.Exists() && !lingers {
		return
	}
	r.plan.Add(plan.Step{
		Verb: plan.VerbWait, Description: "Wait until " + its.Package + " is gone",
		Do: func(ctx context.Context, run *plan.Run) error {
			// A plan shared with a neighbour survives the Subscription, and approving it would bring the operator back.
			if err := m.discardWhere(ctx, run, m.isOwn); err != nil || !r.request.Wait {
				return err
			}
			return m.awaitRemoval(ctx, run, its.CSVs)
		},
	})
}

// awaitRemoval waits for the CSVs and their Deployments to go. It also deletes
// a CSV that an approved plan creates meanwhile.
func (m *mover) awaitRemoval(ctx context.Context, run *plan.Run, deleted []*v1alpha1.ClusterServiceVersion) error {
	gone := olm.Operator{CSVs: slices.Clone(deleted)}
	var handled []types.UID
	for _, csv := range deleted {
		handled = append(handled, csv.UID)
	}
	return m.await(ctx, run, func(snapshot *diagnose.Snapshot) (plan.Progress, error) {
		for _, csv := range snapshot.CSVs {
			known := slices.Contains(handled, csv.UID)
			if !known && snapshot.PackageOf(csv) != m.pkg {
				continue
			}
			if !known {
				handled, gone.CSVs = append(handled, csv.UID), append(gone.CSVs, csv)
				if err := plan.Delete(m.cluster, csv, false).Do(ctx, run); err != nil {
					return plan.Progress{}, err
				}
			}
			return plan.Progress{Blocker: fmt.Sprintf("OLM to clean up after %s (finalizers: %v)", csv.Name, csv.Finalizers)}, nil
		}
		for _, deployment := range snapshot.Deployments {
			if gone.HasCSV(deployment.Labels[olm.OwnerLabel]) {
				return plan.Progress{Blocker: kube.RefTo(deployment).String() + " to go"}, nil
			}
		}
		for _, approved := range snapshot.InstallPlans {
			if change, lists := olm.ChangeTo(approved, m.pkg); lists && olm.IsUnderWay(approved) && !gone.HasCSV(change.Name) {
				return plan.Progress{Blocker: "InstallPlan " + approved.Name + " to end"}, nil
			}
		}
		return plan.Progress{Done: true}, nil
	})
}
