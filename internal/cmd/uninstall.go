package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
)

func newUninstall(env *env) *cobra.Command {
	var request olmv0.UninstallRequest
	var deleteAll bool
	change := change{failure: "uninstall operator"}

	cmd := &cobra.Command{
		Use:   "uninstall PACKAGE",
		Short: "Remove an operator, and keep its data unless told otherwise",
		Long: `Remove an operator, and keep its data unless told otherwise.

By default its Subscription and CSV go and its CRDs stay, and existing custom
resources (operands) stop the command. Destroying operands needs your consent.
What another installation uses is never deleted.`,
		Example: `  # See what would go and what would stay
  kubectl operator uninstall cockroachdb --dry-run

  # Remove the operator, and leave its operands for a later install
  kubectl operator uninstall cockroachdb --operand-strategy ignore

  # Remove everything, data included
  kubectl operator uninstall cockroachdb --delete-all --yes`,
		Args: positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Package, request.Wait = args[0], change.wait
			request.DeleteOperator = request.DeleteOperator || deleteAll
			request.DeleteGroups = request.DeleteGroups || deleteAll
			return change.run(cmd, env, planning(olmv0.PlanUninstall, request))
		},
	}
	flags := cmd.Flags()
	flags.VarP(choice(&request.Operands, olmv0.AbortOnOperands, olmv0.IgnoreOperands, olmv0.DeleteOperands),
		"operand-strategy", "s", "What to do about existing operands (default abort)")
	flags.BoolVar(&request.DeleteCRDs, "delete-crds", false, "Also delete the operands and the CRDs")
	flags.BoolVar(&request.DeleteOperator, "delete-operator", false, "Also delete the operands, the CRDs, all other components and the Operator object")
	flags.BoolVar(&request.DeleteGroups, "delete-operator-groups", false, "Also delete the OperatorGroup, if no other operator uses it")
	flags.Var(commaList(&request.GroupNames, "names"), "delete-operator-group-names", "Limit --delete-operator-groups to these")
	flags.BoolVarP(&deleteAll, "delete-all", "X", false, "The same as --delete-operator --delete-operator-groups")
	flags.BoolVar(&request.DeleteDependencies, "delete-dependencies", false, "Also remove, in the same way, dependencies that nothing else needs")
	flags.BoolVar(&request.IgnoreDependents, "ignore-dependents", false, "Remove the operator although another depends on it")
	flags.BoolVar(&request.IgnoreNotFound, "ignore-not-found", false, "Succeed if the operator is not installed")
	change.bind(cmd)
	flags.BoolVar(&change.options.Yes, "force", false, "The same as --yes")
	hiddenAlias(flags, "delete-operator-group", "delete-operator-groups")
	hiddenAlias(flags, "delete-add", "delete-all")
	return cmd
}
