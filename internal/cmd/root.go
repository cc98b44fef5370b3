// Package cmd is the command tree. A command turns flags into a request and a
// result into output, and decides nothing.
package cmd

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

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
		SilenceErrors: true,
		SilenceUsage:  true,
	})
	root.SetFlagErrorFunc(usageError)
	env.connection.Bind(root.PersistentFlags())
	root.PersistentFlags().VarP(newDuration(&env.timeout, 10*time.Minute), "timeout", "t", "Give up after this long; 0 never does")
	root.PersistentFlags().BoolVar(&env.connection.NoCache, "no-cache", false, "Neither read nor write the catalog cache")

	addGroup(root, "Change", newInstall(env), newUpgrade(env), newApprove(env), newUninstall(env), newCreate(env))
	addGroup(root, "Inspect", newList(env), newListOperands(env), newWait(env), newDebug(env))
	addGroup(root, "Browse", newListAvailable(env), newSearch(env), newDescribe(env), newGraph(env))
	addGroup(root, "Catalogs", newCatalog(env))
	addGroup(root, "In kubectl's words", newGet(env), newDelete(env))
	root.AddCommand(newVersion(env))
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
