package olmv0

import (
	"context"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// outcome is the word in a command's result line.
type outcome string

const (
	outcomeInstalled outcome = "installed"
	outcomeUpgraded  outcome = "upgraded"
	outcomeUnchanged outcome = "unchanged"
	outcomeReady     outcome = "ready"
)

// conclude returns the last word of a command: the result line for the CSV that is installed now.
func (m *mover) conclude(result outcome) func(context.Context, *plan.Run) error {
	return func(ctx context.Context, run *plan.Run) error {
		snapshot, err := m.snapshot(ctx)
		if err != nil {
			return err
		}
		operator := snapshot.Operator(m.pkg)
		if operator.CSV() == nil || (!m.settled && (m.approved != nil || !operator.Running())) {
			run.Resultf("operator %q approved; installing csv is %q", m.pkg, m.installing(operator))
			run.Note(check.Finding{
				Code: codeInstallPlan, Severity: check.Info, Summary: "not waiting until it runs",
				Fix: waitFix(m.pkg, m.namespace),
			})
			return nil
		}
		run.Resultf("operator %q %s; installed csv is %q", m.pkg, result, operator.CSV().Name)
		subscription := operator.Subscription()
		if subscription == nil || result == outcomeReady {
			return nil
		}
		// Left alone, the false alarm of an upgrade would linger, and hide the next one.
		falseAlarm := result == outcomeUpgraded && subscription.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == corev1.ConditionTrue
		// An earlier run may have been stopped halfway through a nudge.
		if falseAlarm || subscription.Annotations[olm.NudgeAnnotation] != "" {
			return m.nudge(ctx, subscription)
		}
		return nil
	}
}

func (m *mover) installing(operator olm.Operator) string {
	if m.approved != nil {
		change, _ := olm.ChangeTo(m.approved, m.pkg)
		return change.Name
	}
	if subscription := operator.Subscription(); subscription != nil {
		return subscription.Status.CurrentCSV
	}
	return ""
}
