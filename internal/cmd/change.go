package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// change holds the flags that all changing commands share, and runs their plans alike.
type change struct {
	// failure starts the message of any error.
	failure string
	// declarative commands print their objects with -o, as kubectl create does.
	declarative bool
	// bare commands print a lone object as it is, not in a List.
	bare bool

	dryRun  dryRun
	format  ui.Format
	wait    bool
	options plan.Options
}

type planner func(context.Context, *kube.Cluster) (*plan.Plan, error)

func planning[R any](action func(context.Context, *kube.Cluster, R) (*plan.Plan, error), request R) planner {
	return func(ctx context.Context, cluster *kube.Cluster) (*plan.Plan, error) {
		return action(ctx, cluster, request)
	}
}

func (c *change) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	bindDryRun(flags, &c.dryRun, "Print the plan and change nothing; server also submits it for validation")
	bindFormat(flags, &c.format)
	flags.BoolVar(&c.wait, "wait", true, "Wait until the change has taken effect")
	flags.BoolVarP(&c.options.Yes, "yes", "y", false, "Consent without a prompt")
	flags.Var(newDuration(&c.options.CleanupTimeout, time.Minute), "cleanup-timeout", "How long to spend undoing a failed change")
}

func (c *change) run(cmd *cobra.Command, env *env, makePlan planner) error {
	report := &ui.Report{}
	err := env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) (err error) {
		if report.Plan, err = makePlan(ctx, cluster); errors.Is(context.Cause(ctx), plan.ErrInterrupted) {
			return fmt.Errorf("%w; nothing was changed", plan.ErrInterrupted)
		} else if err != nil {
			return err
		}
		if c.dryRun == dryRunNone {
			return c.execute(ctx, env.ui, report)
		}
		return c.preview(ctx, env.ui, report)
	})
	if err == nil {
		return nil
	}
	if c.format.IsDocument() && !c.printsManifests(report.Plan) {
		// The error is on its way to the user, so one from printing would add nothing.
		_ = env.ui.Document(c.format, report.Fail(err))
	}
	return fmt.Errorf("%s: %w", c.failure, err)
}

func (c *change) preview(ctx context.Context, screen *ui.UI, report *ui.Report) error {
	if c.dryRun == dryRunServer {
		if err := plan.Rehearse(ctx, report.Plan); err != nil {
			return err
		}
	}
	if c.format.IsForPeople() {
		screen.DryRun(report.Plan)
		return nil
	}
	screen.Note(report.Findings...)
	report.Outcome = ui.Planned
	return c.print(screen, report)
}

func (c *change) execute(ctx context.Context, screen *ui.UI, report *ui.Report) error {
	screen.Introduce(report.Plan)
	if c.format.IsForPeople() {
		return plan.Execute(ctx, report.Plan, screen, c.options)
	}
	if err := plan.Execute(ctx, report.Plan, ui.Recorder{UI: screen, Report: report}, c.options); err != nil {
		return err
	}
	report.Outcome = ui.Succeeded
	return c.print(screen, report)
}

func (c *change) print(screen *ui.UI, report *ui.Report) error {
	switch {
	case c.printsManifests(report.Plan) && c.bare && len(report.Manifests) == 1 && c.format.IsDocument():
		return screen.Manifest(c.format, report.Manifests[0])
	case c.printsManifests(report.Plan):
		return screen.Manifests(c.format, report.Manifests)
	case c.format.IsName():
		screen.StepObjects(report.Plan)
		return nil
	default:
		return screen.Document(c.format, report)
	}
}

// printsManifests also holds for a failed dry run, whose output may be on its way into kubectl apply.
func (c *change) printsManifests(p *plan.Plan) bool {
	return c.declarative || (c.dryRun != dryRunNone && (p == nil || p.Manifests != nil))
}
