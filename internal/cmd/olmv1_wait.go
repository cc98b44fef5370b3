package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func newV1Wait(env *env) *cobra.Command {
	request := olmv1.WaitRequest{Subject: olmv1.Subject{OrPackage: true}}
	change := change{failure: "operator is not ready", dryRun: dryRunNone}

	cmd := &cobra.Command{
		Use:   "wait PACKAGE",
		Short: "Wait until an operator runs and its CRDs are established",
		Long: `Wait until an operator runs and its CRDs are established.

The ClusterExtension need not exist yet. An update that fails is a failure,
although the version before it still runs.`,
		Example: "  kubectl operator olmv1 wait cockroachdb --timeout 5m",
		Args:    positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			return change.run(cmd, env, func(ctx context.Context, cluster *kube.Cluster) (*plan.Plan, error) {
				return olmv1.PlanWait(ctx, cluster, request)
			})
		},
	}
	cmd.Flags().VarP(parsed(&request.Version, "range", graph.ParseRange), "version", "v", "Wait for this version, or for one in this range")
	bindFormat(cmd.Flags(), &change.format)
	return cmd
}
