package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
)

func newV1Upgrade(env *env) *cobra.Command {
	return bindV1Update(env, olmv1.UpdateRequest{Upgrade: true, Subject: olmv1.Subject{OrPackage: true}}, &change{failure: "failed to upgrade operator"}, &cobra.Command{
		Use:   "upgrade PACKAGE",
		Short: "Upgrade an operator hop by hop",
		Long: `Upgrade an operator hop by hop.

Without --version it goes as far as the extension's range allows, and a pinned
extension is pinned to the newest version that its edges lead to,
pre-releases aside.`,
		Example: `  # See the path
  kubectl operator olmv1 upgrade cockroachdb --dry-run

  # Go to the newest 6.x, and follow that range from then on
  kubectl operator olmv1 upgrade cockroachdb --version 6.x --yes`,
		Args: positional("PACKAGE"),
	})
}

func newV1UpdateExtension(env *env) *cobra.Command {
	return bindV1Update(env, olmv1.UpdateRequest{}, &change{failure: "failed to update extension", bare: true}, &cobra.Command{
		Use:     "extension NAME",
		Aliases: []string{"extensions"},
		Short:   "Change an extension's version, channels, catalogs, config or labels",
		Example: "  kubectl operator olmv1 update extension cockroachdb --labels team=data",
		Args:    positional("NAME"),
	})
}

func bindV1Update(env *env, request olmv1.UpdateRequest, change *change, cmd *cobra.Command) *cobra.Command {
	var flags extensionFlags
	keepUnset := true
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if request.Settings, err = flags.read(cmd, env); err != nil {
			return err
		}
		if request.Upgrade && cmd.Flags().Changed("version") && request.Version == nil {
			return usagef(cmd, `--version is empty; write "latest" to set no limit`)
		}
		request.Name, request.Reset, request.Yes, request.Wait = args[0], !keepUnset, change.options.Yes, change.wait
		return change.run(cmd, env, planning(olmv1.PlanUpdate, request))
	}
	flags.bind(cmd)
	if !request.Upgrade {
		cmd.Flags().BoolVar(&keepUnset, "ignore-unset", true, "Keep what no flag names; false resets it")
	}
	bindSkipPreflight(cmd.Flags(), &request.SkipPreflight)
	change.bind(cmd)
	return cmd
}
