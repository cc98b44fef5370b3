package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func newInstall(env *env) *cobra.Command {
	var request olmv0.InstallRequest
	var configFile string
	change := change{failure: "failed to install operator"}

	cmd := &cobra.Command{
		Use:   "install PACKAGE",
		Short: "Install an operator and wait until it runs",
		Long: `Install an operator and wait until it runs.

The operator stays at the installed version until you upgrade it, unless you
choose --approval Automatic. Repeating the command finishes an interrupted
install, and changes nothing about a finished one.`,
		Example: `  # The newest version of the default channel
  kubectl operator install cert-manager

  # One version, pinned, in a namespace of its own
  kubectl operator install prometheus --version 0.32.0 -n monitoring --create-namespace

  # Manifests for a GitOps repository
  kubectl operator install flux --dry-run=client -o yaml`,
		Args: positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := exclusive(cmd, "watch", "install-mode"); err != nil {
				return err
			}
			if request.Config, err = readConfig(cmd, env, configFile, olmv0.ParseConfig); err != nil {
				return err
			}
			if request.Wait = change.wait; !request.Wait && len(request.Operands) > 0 {
				return usagef(cmd, "--with-operand needs a running operator, so it cannot be combined with --wait=false")
			}
			request.Package = args[0]
			return change.run(cmd, env, planning(olmv0.PlanInstall, request))
		},
	}
	flags := cmd.Flags()
	flags.VarP(trimmed(&request.Channel), "channel", "c", "Channel to follow (default: the package's default, or the only one with the version)")
	// Existing scripts pass an empty version for the newest.
	flags.VarP(parsed(&request.Version, "version", graph.ParseSelector), "version", "v", "Version to install, or a range such as 1.4.x (default: the channel's head)")
	bindApproval(flags, &request.Approval, "Whether later upgrades wait for you (default Manual)")
	flags.Var(parsed(&request.Catalog, "[namespace/]name", catalog.ParseRef), "catalog", "Catalog to install from (default: the one of highest priority)")
	flags.BoolVar(&request.CreateNamespace, "create-namespace", false, "Create the namespace if it is missing")
	flags.VarP(repeated(&request.Targets.Namespaces, "namespaces", olmv0.ParseWatch), "watch", "w", "Namespaces for the operator to watch")
	flags.VarP(parsed(&request.Targets, "mode", olmv0.ParseInstallMode), "install-mode", "i",
		"AllNamespaces, OwnNamespace, SingleNamespace=NS or MultiNamespace=A,B")
	flags.BoolVarP(&request.CreateGroup, "create-operator-group", "C", true, "Create an OperatorGroup if the namespace has none")
	flags.Var(repeated(&request.Env, "NAME=VALUE", olmv0.ParseEnv), "env", "Environment variable for the operator's pods (repeatable)")
	flags.StringVar(&configFile, "config-file", "", "YAML or JSON file with the Subscription's config; - reads standard input")
	flags.Var(commaList(&request.Operands, "kind"), "with-operand", "Also create the operator's example of this kind (repeatable)")
	bindApprovalRules(cmd, &request.Rules)
	change.bind(cmd)
	return cmd
}
