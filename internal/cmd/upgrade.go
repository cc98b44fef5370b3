package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
)

func newUpgrade(env *env) *cobra.Command {
	var request olmv0.UpgradeRequest
	change := change{failure: "failed to upgrade operator"}

	cmd := &cobra.Command{
		Use:   "upgrade (PACKAGE | --all)",
		Short: "Upgrade an operator hop by hop, checking each before it is approved",
		Example: `  # See the path to the head of the channel
  kubectl operator upgrade cockroachdb --dry-run

  # Stop at one version, and stay there
  kubectl operator upgrade cockroachdb --version 2.1.1

  # Switch channels
  kubectl operator upgrade cockroachdb --channel stable-v6.x`,
		Args: positional("[PACKAGE]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Package, request.Wait = argument(args, 0), change.wait
			switch {
			case request.All == (request.Package != ""):
				return usagef(cmd, "name one PACKAGE, or give --all")
			case request.All && (request.Channel != "" || !request.Version.IsZero()):
				return usagef(cmd, "--channel and --version are about one operator, so they cannot be combined with --all")
			case cmd.Flags().Changed("steps") && request.Steps < 1:
				return usagef(cmd, "--steps must be 1 or more")
			}
			return change.run(cmd, env, planning(olmv0.PlanUpgrade, request))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&request.All, "all", false, "Upgrade every operator in the namespace")
	flags.VarP(trimmed(&request.Channel), "channel", "c", "Switch to this channel")
	bindVersion(flags, &request.Version, "Stop at this version, or at the last of this range, and stay pinned there")
	flags.IntVar(&request.Steps, "steps", 0, "Take at most this many hops")
	bindApproval(flags, &request.Approval, "Change whether later upgrades wait for you")
	bindApprovalRules(cmd, &request.Rules)
	change.bind(cmd)
	return cmd
}
