package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
)

const v1RemovalHelp = `

OLM v1 deletes an extension's CRDs with it, and so all their objects. If there
are any, they are listed and need your consent. --keep-crds keeps both.`

func newV1Uninstall(env *env) *cobra.Command {
	request := &olmv1.UninstallRequest{Subject: olmv1.Subject{OrPackage: true}}
	return bindV1Removal(env, request, &change{failure: "uninstall operator"}, &cobra.Command{
		Use:   "uninstall PACKAGE",
		Short: "Remove an operator, with or without its data",
		Long:  "Remove an operator, with or without its data." + v1RemovalHelp,
		Example: `  # See what would go
  kubectl operator olmv1 uninstall cockroachdb --dry-run

  # Remove the operator, and leave its data for a later install
  kubectl operator olmv1 uninstall cockroachdb --keep-crds`,
		Args: positional("PACKAGE"),
	})
}

func newV1DeleteExtension(env *env) *cobra.Command {
	request := &olmv1.UninstallRequest{}
	cmd := bindV1Removal(env, request, &change{failure: "failed to delete extension", bare: true}, &cobra.Command{
		Use:     "extension (NAME | --all)",
		Aliases: []string{"extensions"},
		Short:   "Delete extensions, with or without their data",
		Long:    "Delete extensions, with or without their data." + v1RemovalHelp,
		Example: "  kubectl operator olmv1 delete extension cockroachdb --dry-run",
		Args:    positional("[NAME]"),
	})
	cmd.Flags().BoolVarP(&request.All, "all", "a", false, "Delete every extension")
	return cmd
}

func bindV1Removal(env *env, request *olmv1.UninstallRequest, change *change, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if request.Name, request.Wait = argument(args, 0), change.wait; request.All == (request.Name != "") {
			return usagef(cmd, "give one NAME, or --all")
		}
		return change.run(cmd, env, planning(olmv1.PlanUninstall, *request))
	}
	cmd.Flags().BoolVar(&request.KeepCRDs, "keep-crds", false, "Keep the CRDs and their objects for a later install")
	cmd.Flags().BoolVar(&request.IgnoreNotFound, "ignore-not-found", false, "Succeed if it is not installed")
	change.bind(cmd)
	return cmd
}
