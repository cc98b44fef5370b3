package olmv0

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// handOverLimit bounds the wait for a plan that the graph promises. Its dependencies may be unmet.
const handOverLimit = 45 * time.Second

// A handOver gives operators over to Automatic approval. OLM never returns to
// a plan that it made under Manual, so that one is checked and approved here.
type handOver struct {
	*session
	// before is the namespace as the command found it.
	before olm.Namespace
	// packages end up Automatic, and held are those of their Subscriptions that are on Manual until then.
	packages []string
	held     []*v1alpha1.Subscription
	// staysManual is set when the command leaves another operator on Manual.
	staysManual bool
	// moving holds, by package, each installed CSV that has a successor.
	moving map[string]string
}

func (h *handOver) addTo(p *plan.Plan) {
	takesOver := len(h.packages) > 0 && !h.staysManual && len(packagesWith(h.before, v1alpha1.ApprovalManual, h.packages...)) == 0
	if takesOver && len(h.held) > 0 && len(h.moving) > 0 {
		p.Add(plan.Wait("Check the InstallPlan that Automatic approval takes next", h.checkNext))
	}
	for _, subscription := range h.held {
		p.Add(h.update(subscription, "Set Subscription "+subscription.Name+" to Automatic approval",
			func(sub *v1alpha1.Subscription) { setPolicy(sub, v1alpha1.ApprovalAutomatic) }))
	}
	if len(h.held) > 0 {
		p.Aftermath = append(p.Aftermath, advice.Do("The Subscription stays on Manual approval until a run finishes, so that OLM approves nothing unchecked."))
	}
	if takesOver {
		p.Add(plan.Step{Verb: plan.VerbApprove, Description: "Hand any waiting InstallPlan over to Automatic approval", Do: h.approveWaiting})
	}
}

// checkNext runs the preflight while the hold can still stop OLM.
func (h *handOver) checkNext(ctx context.Context, run *plan.Run) error {
	deadline := time.Now().Add(handOverLimit)
	return h.await(ctx, run, func(snapshot *diagnose.Snapshot) (plan.Progress, error) {
		for pkg, installed := range h.moving {
			csv := snapshot.Operator(pkg).CSV()
			if remaining := time.Until(deadline); remaining > 0 && csv != nil && csv.Name == installed && snapshot.BestWaitingPlan(pkg) == nil {
				return plan.Progress{Blocker: "OLM to plan the next upgrade of " + pkg, LookAgain: remaining}, nil
			}
		}
		_, err := h.checkedPlan(ctx, run, snapshot.Namespace)
		return plan.Progress{Done: true}, err
	})
}

func (h *handOver) approveWaiting(ctx context.Context, run *plan.Run) error {
	deadline := time.Now().Add(handOverLimit)
	return h.await(ctx, run, func(snapshot *diagnose.Snapshot) (plan.Progress, error) {
		if len(snapshot.SubscriptionsWith(v1alpha1.ApprovalManual)) > 0 {
			// Should it last, a Manual neighbour has arrived, and there is nothing to hand over.
			remaining := time.Until(deadline)
			return plan.Progress{Done: remaining <= 0, Blocker: "the new policy to show", LookAgain: remaining}, nil
		}
		waiting, err := h.checkedPlan(ctx, run, snapshot.Namespace)
		if waiting == nil || err != nil {
			return plan.Progress{Done: true}, err
		}
		if signed, err := h.sign(ctx, run, waiting); signed == nil {
			return plan.Progress{Blocker: "InstallPlan " + waiting.Name + " to be approved"}, err
		}
		run.Note(check.Notef(codeApproval, "OLM goes on by itself to %s", strings.Join(describeChanges(snapshot.Namespace, olm.Changes(waiting)), ", and to ")))
		return plan.Progress{Done: true}, nil
	})
}

// checkedPlan returns the waiting plan to hand over, if there is one, once it has passed the preflight.
func (h *handOver) checkedPlan(ctx context.Context, run *plan.Run, state olm.Namespace) (*v1alpha1.InstallPlan, error) {
	for _, operator := range state.Operators() {
		if best := state.BestWaitingPlan(operator.Package); best != nil && h.isOurs(operator.Package, best) {
			findings, err := (&mover{session: h.session, pkg: operator.Package}).review(ctx, state, best)
			run.Note(findings...)
			return best, err
		}
	}
	return nil, nil
}

// isOurs leaves alone a neighbour's plan that was waiting before the hold.
func (h *handOver) isOurs(pkg string, waiting *v1alpha1.InstallPlan) bool {
	return slices.Contains(h.packages, pkg) ||
		!slices.ContainsFunc(h.before.InstallPlans, func(old *v1alpha1.InstallPlan) bool { return old.UID == waiting.UID })
}
