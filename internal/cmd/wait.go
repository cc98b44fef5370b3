package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

func newWait(env *env) *cobra.Command {
	var request olmv0.WaitRequest
	change := change{failure: "operator is not ready", dryRun: dryRunNone}

	cmd := &cobra.Command{
		Use:   "wait PACKAGE",
		Short: "Wait until an operator runs and its CRDs are established",
		Long: `Wait until an operator runs and its CRDs are established.

The Subscription need not exist yet. A pinned operator with an upgrade waiting is ready.`,
		Example: "  kubectl operator wait cert-manager --version 1.4.0 --timeout 5m",
		Args:    positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Package = args[0]
			return change.run(cmd, env, func(ctx context.Context, cluster *kube.Cluster) (*plan.Plan, error) {
				return olmv0.PlanWait(ctx, cluster, request)
			})
		},
	}
	bindVersion(cmd.Flags(), &request.Version, "Wait for this version, or for one in this range")
	bindFormat(cmd.Flags(), &change.format)
	return cmd
}
