package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
)

func newV1Install(env *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install PACKAGE",
		Short: "Install an operator and wait until it runs",
		Long: `Install an operator and wait until it runs.

The ClusterExtension is named after the package. Its namespace is -n, or else the
one that the bundle suggests, or else PACKAGE-system, and is created when absent.
Where OLM needs an installer account and -s names none, the permissions that the
bundle takes are shown, and granted with your consent.`,
		Example: `  # The newest version
  kubectl operator olmv1 install cockroachdb --yes

  # The manifests for a GitOps repository, permissions included
  kubectl operator olmv1 install argocd-operator --version 0.6.x --dry-run -o yaml`,
		Args: positional("PACKAGE"),
	}
	bindV1Install(cmd, env, &change{failure: "failed to install operator"}, &olmv1.InstallRequest{}, func(request *olmv1.InstallRequest, name string) error {
		request.Package = name
		return nil
	})
	cmd.AddCommand(newV1InstallExtension(env))
	return cmd
}

func newV1InstallExtension(env *env) *cobra.Command {
	request := &olmv1.InstallRequest{Namespace: "olmv1-system"}
	cmd := &cobra.Command{
		Use:     "extension NAME",
		Aliases: []string{"extensions"},
		Short:   "Install an operator as an extension of the given name",
		Long: `Install an operator as an extension of the given name.

Its namespace is -n, or else olmv1-system.`,
		Example: "  kubectl operator olmv1 install extension database -p cockroachdb -n database --dry-run",
		Args:    positional("NAME"),
	}
	cmd.Flags().VarP(trimmed(&request.Package), "package-name", "p", "Package to install (required)")
	bindV1Install(cmd, env, &change{failure: "failed to install extension", bare: true}, request, func(request *olmv1.InstallRequest, name string) error {
		if request.Name = name; request.Package == "" {
			return usagef(cmd, "--package-name is missing")
		}
		return nil
	})
	return cmd
}

func bindV1Install(cmd *cobra.Command, env *env, change *change, request *olmv1.InstallRequest, takeArgument func(*olmv1.InstallRequest, string) error) {
	var flags extensionFlags
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := takeArgument(request, args[0]); err != nil {
			return err
		}
		if request.Settings, err = flags.read(cmd, env); err != nil {
			return err
		}
		request.Wait = change.wait
		return change.run(cmd, env, planning(olmv1.PlanInstall, *request))
	}
	flags.bind(cmd)
	cmd.Flags().VarP(trimmed(&request.ServiceAccount), "service-account", "s", "Account in whose name OLM installs (default: a generated one, where OLM needs any)")
	bindSkipPreflight(cmd.Flags(), &request.SkipPreflight)
	change.bind(cmd)
}
