package cmd

import (
	"context"
	"fmt"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// repair shows the repairs that a report offers, carries them out, and examines the result.
func (d *debugger) repair(ctx context.Context, cluster *kube.Cluster, examiner examiner, report diagnose.Diagnosis) error {
	repairs, err := olmv0.PlanRepairs(ctx, cluster, report, d.rules)
	if err == nil && d.dryRun == dryRunServer {
		err = plan.Rehearse(ctx, repairs)
	}
	if err != nil {
		return fmt.Errorf("plan the repairs: %w", err)
	}
	if len(repairs.Steps) == 0 {
		d.ui.Note(repairs.Findings...)
		d.ui.Noticef("There is nothing that --fix can repair.")
		return d.conclude(report, nil)
	}
	d.ui.Propose(repairs)
	if d.dryRun != dryRunNone {
		d.ui.Noticef("Dry run: nothing was changed.")
		return d.conclude(report, nil)
	}

	var reporter plan.Reporter = d.ui
	record := &ui.Report{Plan: repairs}
	if !d.format.IsForPeople() {
		reporter = ui.Recorder{UI: d.ui, Report: record}
	}
	if err := plan.Execute(ctx, repairs, reporter, plan.Options{Yes: d.yes, Question: "Carry out these repairs?"}); err != nil {
		return fmt.Errorf("failed to repair: %w", err)
	}
	after, err := diagnose.Take(ctx, cluster, report.Namespace)
	if err != nil {
		return fmt.Errorf("check the repairs: %w", err)
	}
	d.ui.Noticef("")
	return d.conclude(examiner.examine(after), record.Results)
}
