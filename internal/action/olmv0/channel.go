package olmv0

import (
	"context"
	"errors"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// switchChannel returns the step that moves the Subscription to the goal's
// channel. OLM would keep waiting on the old channel's plan, so that goes.
func (it *itinerary) switchChannel() plan.Step {
	name, before := it.subscription.Name, it.subscription.Spec.Channel
	setTo := func(channel string) func(*v1alpha1.Subscription) {
		return func(subscription *v1alpha1.Subscription) { subscription.Spec.Channel = channel }
	}
	step := it.update(it.subscription, fmt.Sprintf("Switch Subscription %s to channel %s", name, it.goal.channel), setTo(it.goal.channel))
	patch := step.Do
	step.Do = func(ctx context.Context, run *plan.Run) error {
		if err := it.awaitHold(ctx, run); err != nil {
			return err
		}
		if err := patch(ctx, run); err != nil {
			return err
		}
		run.OnFailure(fmt.Sprintf("switch Subscription %s back to channel %s", name, before), func(ctx context.Context) error {
			return errors.Join(it.edit(ctx, name, setTo(before)), it.discardWhere(ctx, run, it.isOwn))
		})
		run.Announce(kube.RefTo(it.subscription), fmt.Sprintf("switched to channel %q", it.goal.channel))
		return it.discardWhere(ctx, run, func(change olm.Change) bool { return it.isOwn(change) && !it.opensWith(change) })
	}
	return step
}

func (m *mover) isOwn(change olm.Change) bool { return change.Package == m.pkg }

// awaitHold lets a resolution end that began before the hold. OLM reads the
// policy first and the channel later, so it could pair Automatic with the new channel.
func (it *itinerary) awaitHold(ctx context.Context, run *plan.Run) error {
	if it.subscription.GetInstallPlanApproval() == v1alpha1.ApprovalManual {
		return nil
	}
	return it.await(ctx, run, func(*diagnose.Snapshot) (plan.Progress, error) {
		return plan.Progress{Done: true, Lasting: lasting, Blocker: "OLM to notice the hold"}, nil
	})
}
