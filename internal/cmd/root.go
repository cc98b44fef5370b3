// Package cmd is the command tree. A command turns flags into a request and a
// result into output, and decides nothing.
package cmd

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// Help lists commands in the order in which they are added.
func init() { cobra.EnableCommandSorting = false }

// NewRoot returns the whole command tree.
func NewRoot(screen *ui.UI) *cobra.Command {
	env := &env{ui: screen, connection: kube.NewFlags()}
	env.connection.Warnings = screen
	screen.ClusterFlags = env.connection.Selection

	root := asGroup(&cobra.Command{
		Use:   "operator",
		Short: "Install, pin, upgrade and remove the operators that OLM manages",
		Annotations: map[string]string{
			cobra.CommandDisplayNameAnnotation: "kubectl operator",
		},
		Example: `  kubectl operator search certificate
  kubectl operator install cert-manager
  kubectl operator list -A --outdated
  kubectl operator debug cert-manager`,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: env.prepareTab,
	})
	root.SetHelpFunc(printHelp)
	root.SetHelpCommand(newHelp())
	root.SetFlagErrorFunc(usageError)
	env.connection.Bind(root.PersistentFlags())
	root.PersistentFlags().VarP(newDuration(&env.timeout, 10*time.Minute), "timeout", "t", "Give up after this long; 0 never does")
	root.PersistentFlags().BoolVar(&env.connection.NoCache, "no-cache", false, "Neither read nor write the catalog cache")

	if prefersV1() {
		addV1Commands(root, env)
		addV0Signposts(root)
	} else {
		addV0Commands(root, env)
	}
	addHeading(root, "One version of OLM", newOLMv0(env), newOLMv1(env))
	root.AddCommand(newCompletion(env), newVersion(env))
	return root
}
