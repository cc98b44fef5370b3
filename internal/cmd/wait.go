package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func newWait(env *env) *cobra.Command {
	var version graph.Selector
	cmd := waitWith(env, func(pkg string) planner {
		return planning(olmv0.PlanWait, olmv0.WaitRequest{Package: pkg, Version: version})
	})
	cmd.Long += "The Subscription need not exist yet. A pinned operator with an upgrade waiting is ready."
	cmd.Example = "  kubectl operator wait cert-manager --version 1.4.0 --timeout 5m"
	bindVersion(cmd.Flags(), &version, "Wait for this version, or for one in this range")
	return cmd
}

func newV1Wait(env *env) *cobra.Command {
	var version graph.Range
	cmd := waitWith(env, func(name string) planner {
		return planning(olmv1.PlanWait, olmv1.WaitRequest{Subject: packageOrExtension(name), Version: version})
	})
	cmd.Long += `The ClusterExtension need not exist yet. An update that fails is a failure,
although the version before it still runs.`
	cmd.Example = "  kubectl operator olmv1 wait cockroachdb --timeout 5m"
	cmd.Flags().VarP(parsed(&version, "range", graph.ParseRange), "version", "v", "Wait for this version, or for one in this range")
	return cmd
}

func waitWith(env *env, waitFor func(pkg string) planner) *cobra.Command {
	change := change{failure: "operator is not ready", dryRun: dryRunNone}
	cmd := &cobra.Command{
		Use:   "wait PACKAGE",
		Short: "Wait until an operator runs and its CRDs are established",
		Long:  "Wait until an operator runs and its CRDs are established.\n\n",
		Args:  positional("PACKAGE"),
		RunE:  func(cmd *cobra.Command, args []string) error { return change.run(cmd, env, waitFor(args[0])) },
	}
	bindFormat(cmd.Flags(), &change.format)
	return cmd
}
