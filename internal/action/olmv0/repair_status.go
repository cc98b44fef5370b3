package olmv0

import (
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// OLM offers no other way out of these states than an edit of its status.

func (r *repairer) adopt(repair *diagnose.Repair) {
	subscription, csv := repair.Subscription, repair.CSV
	r.write(plan.VerbUpdate, subscription, fmt.Sprintf("Record %s in the status of %s", csv, kube.RefTo(subscription)), "adopted "+csv,
		editStatus(subscription, func(sub *v1alpha1.Subscription) bool {
			unclaimed := sub.Status.CurrentCSV == ""
			// Either field alone gets overwritten.
			sub.Status.CurrentCSV, sub.Status.InstalledCSV = csv, csv
			return unclaimed
		}))
}

// swept returns the unnamed operators whose pending hop OLM would put into any new plan.
func (r *repairer) swept(ctx context.Context) ([]string, error) {
	state, err := readObjects(ctx, r.cluster, r.namespace, false)
	var unnamed []string
	for _, operator := range state.Operators() {
		subscription := operator.Subscription()
		if subscription == nil || slices.Contains(r.rules.AlsoUpgrade, operator.Package) {
			continue
		}
		status := subscription.Status
		if lost := status.InstalledCSV != "" && !operator.HasCSV(status.InstalledCSV); !lost && status.CurrentCSV != status.InstalledCSV {
			unnamed = append(unnamed, operator.Package)
		}
	}
	return unnamed, err
}

func (r *repairer) restore(repair *diagnose.Repair) {
	subscription, lost := repair.Subscription, repair.CSV
	ref := kube.RefTo(subscription)
	// First, or OLM would go back to the original startingCSV.
	r.plan.Add(r.update(subscription, fmt.Sprintf("Set the startingCSV of %s to %s", ref, lost), func(sub *v1alpha1.Subscription) { sub.Spec.StartingCSV = lost }))
	r.write(plan.VerbUpdate, subscription, fmt.Sprintf("Clear the status of %s, so that OLM installs %s again", ref, lost), "reset",
		editStatus(subscription, func(sub *v1alpha1.Subscription) bool {
			unchanged := sub.Status.InstalledCSV == lost
			sub.Status.InstalledCSV = repair.Predecessor
			forgetPlan(sub)
			return unchanged
		}))
	for _, waiting := range repair.Plans {
		r.replace(waiting)
	}
	m := &mover{session: r.session, pkg: subscription.Spec.Package}
	// Operators that are restored together share one plan.
	r.rules.AlsoUpgrade = append(slices.Clone(r.rules.AlsoUpgrade), m.pkg)
	// Under Automatic approval OLM may be past that version before we look.
	automatic := subscription.GetInstallPlanApproval() == v1alpha1.ApprovalAutomatic
	wanted := wish{after: repair.Predecessor, name: lost, label: lost, accepts: func(entry graph.Entry) bool { return automatic || entry.Name == lost }}
	r.approvals = append(r.approvals, m.approval(wanted))
}

func (r *repairer) forget(subscription *v1alpha1.Subscription) {
	r.write(plan.VerbUpdate, subscription, fmt.Sprintf("Clear the reference of %s to its lost InstallPlan", kube.RefTo(subscription)), "reset",
		editStatus(subscription, func(sub *v1alpha1.Subscription) bool {
			unchanged := sub.Status.InstallPlanRef != nil && sub.Status.InstallPlanRef.Name == subscription.Status.InstallPlanRef.Name
			forgetPlan(sub)
			return unchanged
		}))
}

func forgetPlan(subscription *v1alpha1.Subscription) {
	status := &subscription.Status
	status.CurrentCSV, status.InstallPlanRef, status.Install, status.State = status.InstalledCSV, nil, nil, v1alpha1.SubscriptionStateNone
	status.RemoveConditions(v1alpha1.SubscriptionInstallPlanPending, v1alpha1.SubscriptionInstallPlanMissing)
}

// retry reopens the plan, since deleting a failed one yields no other.
func (r *repairer) retry(failed *v1alpha1.InstallPlan) {
	r.write(plan.VerbUpdate, failed, fmt.Sprintf("Set %s back to Installing", kube.RefTo(failed)), "retried",
		editStatus(failed, func(current *v1alpha1.InstallPlan) bool {
			stillFailed := current.Status.Phase == v1alpha1.InstallPlanPhaseFailed
			current.Status.Phase, current.Status.StartTime, current.Status.Conditions, current.Status.Message = v1alpha1.InstallPlanPhaseInstalling, nil, nil, ""
			return stillFailed
		}))
}

// editStatus returns a request that edits the status of an object as it is now.
// The edit reports whether the object was still in the state that was diagnosed.
func editStatus[T any, P kube.Object[T]](diagnosed P, edit func(P) bool) func(context.Context, client.Client) error {
	backoff := retry.DefaultRetry
	backoff.Steps = 20
	return func(ctx context.Context, c client.Client) error {
		return retry.RetryOnConflict(backoff, func() error {
			current := P(new(T))
			if err := c.Get(ctx, client.ObjectKeyFromObject(diagnosed), current); err != nil {
				return err
			}
			before := current.DeepCopyObject().(P)
			if current.GetUID() != diagnosed.GetUID() || !edit(current) {
				return advice.Errorf("%s has changed since it was examined", kube.RefTo(diagnosed)).Try("Run the command again.")
			}
			return c.Status().Patch(ctx, current, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		})
	}
}
