package olmv0

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// postmortemLimit bounds the diagnosis of a failed wait, which may start after --timeout has expired.
const postmortemLimit = 20 * time.Second

// await is the session's, but a wait that fails ends with what debug would say.
// That is read at once, before the run is undone.
func (m *mover) await(ctx context.Context, run *plan.Run, look func(*diagnose.Snapshot) (plan.Progress, error)) error {
	err := m.session.await(ctx, run, look)
	failure, explained := errors.AsType[*check.Failure](err)
	if !explained || errors.Is(context.Cause(ctx), plan.ErrInterrupted) {
		return err
	}
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, postmortemLimit)
	defer cancel()
	run.Blocked("finding out why")
	// Without a snapshot, what the wait itself saw will have to do.
	if snapshot, takeErr := diagnose.Take(ctx, m.cluster, m.namespace); takeErr == nil {
		failure.Findings = withSightings(diagnose.Examine(snapshot, append(packagesOf(m.started()), m.pkg)...), failure.Findings)
	}
	return err
}

// withSightings adds to a report what only the wait has seen, such as a pod that is between two crashes by now.
func withSightings(report diagnose.Diagnosis, seen []check.Finding) []check.Finding {
	unreported := slices.DeleteFunc(seen, func(f check.Finding) bool { return report.Mentions(f.Code) })
	findings := report.Plain()
	return slices.Insert(findings, len(check.Errors(findings)), unreported...)
}
