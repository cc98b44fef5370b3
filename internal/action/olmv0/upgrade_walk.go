package olmv0

import (
	"context"
	"errors"
	"fmt"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// judge notes the findings, and fails if those so far, or those of a plan that already waits, forbid the upgrade.
func (it *itinerary) judge(ctx context.Context, p *plan.Plan, state olm.Namespace) error {
	shown, err := it.rules.SkipPreflight.Judge(it.findings)
	p.Note(shown...)
	if err == nil {
		err = it.preview(ctx, p, state, it.opensWith)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", it.pkg, it.route, err)
	}
	p.Note(warnOfBystanders(it.moved, it.rules)...)
	return nil
}

// opensWith reports whether a change is the route's first hop.
func (it *itinerary) opensWith(change olm.Change) bool {
	if len(it.route.Hops) == 0 || (it.route.Uncharted && it.goal.switching) {
		return false
	}
	return plan.Hop{To: it.route.Hops[0], Loose: it.route.Uncharted}.Accepts(entryOf(change.Traits))
}

// walk adds the wait for the installed version, the switch of channel and the hops.
func (it *itinerary) walk(p *plan.Plan, state olm.Namespace, wait bool) {
	p.Routes = append(p.Routes, it.route)
	moves := len(it.route.Hops) > 0
	awaitsCurrent := wait
	if moves {
		// Behind a CSV that has not succeeded, the next one would stay Pending.
		awaitsCurrent = !failsForward(state, it.operator) && !awaitsSuccessor(it.operator)
	}
	p.Add(it.awaitCurrent(it.route.From.Name, awaitsCurrent))
	if it.goal.switching {
		p.Add(it.switchChannel())
	}
	p.Add(plan.Walk(it.route, it.mover, wait)...)
	if moves || it.approved != nil {
		p.Finish(it.conclude(outcomeUpgraded))
	} else {
		p.Finish(it.conclude(outcomeUnchanged))
	}
}

// failsForward reports whether the operator has failed in a group that lets OLM upgrade it all the same.
func failsForward(state olm.Namespace, operator olm.Operator) bool {
	return operator.CSV() != nil && operator.CSV().Status.Phase == v1alpha1.CSVPhaseFailed &&
		len(state.Groups) == 1 && state.Groups[0].UpgradeStrategy() == operatorsv1.UpgradeStrategyUnsafeFailForward
}

// awaitsSuccessor reports whether the only CSV is Replacing, which it stays until a deleted successor comes back.
func awaitsSuccessor(operator olm.Operator) bool {
	return len(operator.CSVs) == 1 && operator.CSV().Status.Phase == v1alpha1.CSVPhaseReplacing
}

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
