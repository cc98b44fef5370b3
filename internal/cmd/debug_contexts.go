package cmd

import (
	"context"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// examineContexts reports on several clusters. One that could not be examined outweighs a fault in another.
func (d *debugger) examineContexts(cmd *cobra.Command, examine func(context.Context, *kube.Cluster) (diagnose.Diagnosis, error)) error {
	names, err := d.where.choose(cmd, d.env, "fix", "save", "from")
	if err != nil {
		return err
	}
	var faulty atomic.Bool
	merger := ui.MergeDiagnoses(d.ui, d.format, func(name string) *ui.UI { return d.forContext(name).ui })
	err = askAll(cmd, d.env, names, merger, func(ctx context.Context, _ *ui.UI, cluster *kube.Cluster) (diagnose.Diagnosis, error) {
		report, err := examine(ctx, cluster)
		if report.Faulty() {
			faulty.Store(true)
		}
		return report, err
	})
	if err == nil && faulty.Load() {
		return ErrFaultFound
	}
	return err
}
