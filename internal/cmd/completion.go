package cmd

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/complete"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

func newCompletion(env *env) *cobra.Command {
	// The scripts complete the binary's own name. After "kubectl operator", kubectl's script is in charge.
	binary := &cobra.Command{Use: complete.PluginName}
	return newGroup("completion", "Set up completion with the Tab key", newCompletionInstall(env), newCompletionUninstall(env),
		newCompletionScript("bash", "kubectl-operator.bash", binary.GenBashCompletionV2),
		newCompletionScript("zsh", "_kubectl-operator", either(binary.GenZshCompletion, binary.GenZshCompletionNoDesc)),
		newCompletionScript("fish", "kubectl-operator.fish", binary.GenFishCompletion),
		newCompletionScript("powershell", "kubectl-operator.ps1", either(binary.GenPowerShellCompletionWithDesc, binary.GenPowerShellCompletion)))
}

func newCompletionInstall(env *env) *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Let kubectl complete this plugin's commands",
		Long: `Let kubectl complete this plugin's commands.

It links kubectl_complete-operator to the plugin on your PATH, and the link
survives upgrades. Your shell must have loaded kubectl's own completion.`,
		Example: "  kubectl operator completion install",
		Args:    positional(),
		RunE: func(*cobra.Command, []string) error {
			running, err := os.Executable()
			if err != nil {
				return err
			}
			link, err := complete.PlanLink(dir, running)
			if err != nil {
				return err
			}
			switch changed, err := link.Create(); {
			case err != nil:
				return fmt.Errorf("failed to install completion: %w", err)
			case changed:
				env.ui.Result(fmt.Sprintf("link %q created", link.Path))
			default:
				env.ui.Result(fmt.Sprintf("link %q unchanged", link.Path))
			}
			if !link.IsFound() {
				env.ui.Note(check.Warnf("completion", "kubectl will not use the link until %s comes first on PATH", filepath.Dir(link.Path)))
			}
			return nil
		},
	}
	cmd.Flags().Var(parsed(&dir, "dir", expandHome), "dir", "Directory on PATH for the link (default: the plugin's)")
	return cmd
}

func newCompletionUninstall(env *env) *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the link that install made",
		Example: "  kubectl operator completion uninstall",
		Args:    positional(),
		RunE: func(*cobra.Command, []string) error {
			removed, err := complete.RemoveLinks(dir)
			for _, path := range removed {
				env.ui.Result(fmt.Sprintf("link %q deleted", path))
			}
			if err == nil && len(removed) == 0 {
				env.ui.Noticef("There is no link to remove.")
			}
			return err
		},
	}
	cmd.Flags().Var(parsed(&dir, "dir", expandHome), "dir", "Directory of the link (default: any on PATH)")
	return cmd
}

type scriptWriter func(out io.Writer, descriptions bool) error

func either(described, plain func(io.Writer) error) scriptWriter {
	return func(out io.Writer, descriptions bool) error {
		if descriptions {
			return described(out)
		}
		return plain(out)
	}
}

func newCompletionScript(shell, file string, write scriptWriter) *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:     shell,
		Short:   "Print the " + shell + " script that completes kubectl-operator, run without kubectl",
		Example: "  kubectl operator completion " + shell + " > " + file,
		Args:    positional(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return write(cmd.OutOrStdout(), !plain) },
	}
	cmd.Flags().BoolVar(&plain, "no-descriptions", false, "Complete without descriptions")
	return cmd
}
