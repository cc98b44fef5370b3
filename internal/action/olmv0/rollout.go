package olmv0

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

const (
	// lasting outlives the flicker through Failed that follows the old CSV's removal.
	lasting = 2 * time.Second
	// longAgo is when a success needs no watching, even allowing for a skewed clock.
	longAgo = time.Minute
)

// Settle waits until the operator runs, and all else that its last plan installed.
func (m *mover) Settle(ctx context.Context, run *plan.Run) error {
	awaited := m.started()
	err := m.await(ctx, run, func(snapshot *diagnose.Snapshot) (plan.Progress, error) {
		progress := rolloutProgress(snapshot, awaited)
		if blocker := m.unfinishedPlan(snapshot.Namespace); progress.Done && blocker != "" {
			progress = plan.Progress{Blocker: blocker, Faults: faults(snapshot, packagesOf(awaited), afterApproval...)}
		}
		return progress, nil
	})
	if m.settled = err == nil; err != nil || m.approved == nil {
		return err
	}
	m.approved = nil
	for _, change := range awaited {
		if change.Package != m.pkg {
			run.Result(companionLine(change))
		}
	}
	// Another plan with these bundles would now reinstall them, over whatever comes next.
	return m.discardWhere(ctx, run, func(listed olm.Change) bool {
		return slices.ContainsFunc(awaited, func(done olm.Change) bool { return done.Name == listed.Name })
	})
}

// started returns the changes under way or, with none, the operator as it is.
func (m *mover) started() []olm.Change {
	if m.approved == nil {
		return []olm.Change{{Traits: olm.Traits{Package: m.pkg}}}
	}
	return olm.Changes(m.approved)
}

func (m *mover) unfinishedPlan(state olm.Namespace) string {
	for _, each := range state.InstallPlans {
		if m.approved != nil && each.UID == m.approved.UID && each.Status.Phase != v1alpha1.InstallPlanPhaseComplete {
			return "InstallPlan " + each.Name + " to complete"
		}
	}
	return ""
}

func companionLine(change olm.Change) string {
	if change.Dependency {
		return fmt.Sprintf("dependency %q installed; installed csv is %q", change.Package, change.Name)
	}
	return fmt.Sprintf("operator %q moved along; installed csv is %q", change.Package, change.Name)
}

// rolloutProgress says how far the changes have come. One without a name is done when any version runs.
func rolloutProgress(snapshot *diagnose.Snapshot, awaited []olm.Change) plan.Progress {
	progress := plan.Progress{Done: true, Blocker: "the operator to stay up"}
	for _, change := range awaited {
		operator := snapshot.Operator(change.Package)
		if blocker := rolloutBlocker(operator, change); blocker != "" {
			return plan.Progress{Blocker: blocker, Faults: faults(snapshot, packagesOf(awaited), afterApproval...)}
		}
		if since := operator.CSV().Status.LastTransitionTime; since == nil || time.Since(since.Time) < longAgo {
			progress.Lasting = lasting
		}
	}
	return progress
}

func rolloutBlocker(operator olm.Operator, change olm.Change) string {
	csv, subscription := operator.CSV(), operator.Subscription()
	switch {
	case csv == nil && change.Name == "":
		return "a CSV of " + operator.Package + " to be created"
	case csv == nil, change.Name != "" && csv.Name != change.Name && csv.Name == change.Replaces:
		return change.Name + " to be created"
	case csv.Status.Phase == v1alpha1.CSVPhaseNone:
		return "OLM's operator to notice " + csv.Name
	case csv.Status.Phase != v1alpha1.CSVPhaseSucceeded:
		return fmt.Sprintf("%s to succeed (%s: %s)", csv.Name, csv.Status.Phase, csv.Status.Message)
	case !operator.Running():
		return operator.CSVs[len(operator.CSVs)-1].Name + " to go"
	case change.Name != "" && (subscription == nil || subscription.Status.InstalledCSV != csv.Name):
		return "the Subscription to record " + csv.Name
	default:
		return ""
	}
}

// awaitCurrent returns the step that waits until a CSV runs or, unless wait is set, merely looks at it.
func (m *mover) awaitCurrent(current string, wait bool) plan.Step {
	if !wait {
		return plan.Wait("Look at "+current+", without waiting", func(ctx context.Context, _ *plan.Run) error {
			_, err := m.snapshot(ctx)
			return err
		})
	}
	return plan.UntilRunning(current, m.Settle)
}

// resume makes Settle wait for all of a plan that an earlier run approved and did not see through.
func (m *mover) resume(state olm.Namespace, operator olm.Operator, csv string) {
	approved := state.ApprovedPlan(operator.Subscription(), csv)
	if approved == nil {
		return
	}
	rollingOut := slices.ContainsFunc(olm.Changes(approved), func(change olm.Change) bool {
		companion := state.Operator(change.Package)
		return companion.HasCSV(change.Name) && !companion.Running()
	})
	if rollingOut || olm.IsUnderWay(approved) {
		m.approved = approved
	}
}
