package olmv0

import (
	"context"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// noticeLimit bounds the wait for OLM to note a plan on its Subscriptions. OLM may be down.
const noticeLimit = 15 * time.Second

// discard deletes a waiting plan, upon which OLM makes a fresh one if need be.
func (s *session) discard(ctx context.Context, run *plan.Run, waiting *v1alpha1.InstallPlan) error {
	if err := s.awaitNoticed(ctx, run, waiting); err != nil {
		return err
	}
	// It may have been approved meanwhile, and must then run its course.
	current, err := kube.Get[v1alpha1.InstallPlan](ctx, s.cluster, waiting.Namespace, waiting.Name)
	if current == nil || current.Spec.Approved {
		return err
	}
	existed, err := plan.Remove(ctx, s.cluster, current)
	if existed {
		run.Note(check.Notef(codeInstallPlan, "deleted the unapproved InstallPlan %s, which no longer fits", waiting.Name))
	}
	return err
}

// awaitNoticed waits until each Subscription that refers to the plan has the
// InstallPlanPending condition. Without it, OLM never notices the plan's
// deletion, and the Subscription stays UpgradePending for good.
func (s *session) awaitNoticed(ctx context.Context, run *plan.Run, waiting *v1alpha1.InstallPlan) error {
	deadline := time.Now().Add(noticeLimit)
	// A watch of its own, because clean-up outlives the session's.
	return plan.AwaitObjects(ctx, run, s.cluster, client.InNamespace(s.namespace), func(subscriptions []*v1alpha1.Subscription) (plan.Progress, error) {
		unaware := slices.ContainsFunc(subscriptions, func(sub *v1alpha1.Subscription) bool {
			return olm.Refers(sub, waiting) && sub.Status.State == v1alpha1.SubscriptionStateUpgradePending &&
				sub.Status.GetCondition(v1alpha1.SubscriptionInstallPlanPending).Status != corev1.ConditionTrue
		})
		remaining := time.Until(deadline)
		return plan.Progress{Done: !unaware || remaining <= 0, Blocker: "OLM to notice InstallPlan " + waiting.Name, LookAgain: remaining}, nil
	})
}

// discardWhere discards the waiting plans that hold a matching change.
func (s *session) discardWhere(ctx context.Context, run *plan.Run, matches func(olm.Change) bool) error {
	plans, err := kube.List[v1alpha1.InstallPlan](ctx, s.cluster, client.InNamespace(s.namespace))
	for _, each := range plans {
		if err == nil && olm.IsWaiting(each) && slices.ContainsFunc(olm.Changes(each), matches) {
			err = s.discard(ctx, run, each)
		}
	}
	return err
}

func (m *mover) isOwn(change olm.Change) bool { return change.Package == m.pkg }
