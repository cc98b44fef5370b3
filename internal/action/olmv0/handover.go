package olmv0

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// handOverLimit bounds the wait for a plan that OLM may have begun during a hold.
const handOverLimit = 45 * time.Second

// A handOver leaves a namespace to Automatic approval. OLM never returns to a
// plan that it made under Manual, so that one is approved here.
type handOver struct {
	*session
	// before is the namespace as the command found it.
	before   olm.Namespace
	packages []string
	// moving holds, by package, each installed CSV that has a successor. Its plan may still be in the making.
	moving map[string]string
}

func (s *session) handOver(before olm.Namespace, packages []string, moving map[string]string) plan.Step {
	h := handOver{session: s, before: before, packages: packages, moving: moving}
	return plan.Step{Verb: plan.VerbApprove, Description: "Hand any waiting InstallPlan over to Automatic approval", Do: h.run}.Committing()
}

func (h handOver) run(ctx context.Context, run *plan.Run) error {
	deadline := time.Now().Add(handOverLimit)
	return h.await(ctx, run, func(snapshot *diagnose.Snapshot) (plan.Progress, error) {
		blocker, err := h.advance(ctx, run, snapshot.Namespace)
		remaining := time.Until(deadline)
		return plan.Progress{Done: blocker == "" || remaining <= 0, Blocker: blocker, LookAgain: remaining}, err
	})
}

// advance approves what waits, and returns what is still to come.
func (h handOver) advance(ctx context.Context, run *plan.Run, state olm.Namespace) (blocker string, err error) {
	if len(withPolicy(state, v1alpha1.ApprovalManual)) > 0 {
		return "the new policy to show", nil
	}
	for _, operator := range state.Operators() {
		waiting := state.BestWaitingPlan(operator.Package)
		if waiting == nil || !h.isOurs(operator.Package, waiting) {
			continue
		}
		if signed, err := h.sign(ctx, run, waiting); signed == nil {
			return "InstallPlan " + waiting.Name + " to be approved", err
		}
		run.Note(check.Notef(codeApproval, "OLM goes on by itself to %s", strings.Join(describeChanges(state, olm.Changes(waiting)), ", and to ")))
		return "", nil
	}
	for pkg, installed := range h.moving {
		subscription := state.Operator(pkg).Subscription()
		if subscription != nil && (subscription.Status.CurrentCSV == installed || state.ApprovedPlan(subscription, subscription.Status.CurrentCSV) == nil) {
			return "OLM to plan the next upgrade of " + pkg, nil
		}
	}
	return "", nil
}

// isOurs leaves alone a neighbour's plan that was waiting before the hold.
func (h handOver) isOurs(pkg string, waiting *v1alpha1.InstallPlan) bool {
	return slices.Contains(h.packages, pkg) ||
		!slices.ContainsFunc(h.before.InstallPlans, func(old *v1alpha1.InstallPlan) bool { return old.UID == waiting.UID })
}
