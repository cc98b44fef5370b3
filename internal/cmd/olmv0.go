package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

func newOLMv0(env *env) *cobra.Command {
	group := newGroup("olmv0", "Manage operators with OLM v0, whatever "+v1Switch+" says")
	addV0Commands(group, env)
	return group
}

func addV0Commands(parent *cobra.Command, env *env) {
	addHeading(parent, "Change", newInstall(env), newUpgrade(env), newApprove(env), newUninstall(env), newCreate(env))
	addHeading(parent, "Inspect", newList(env), newListOperands(env), newWait(env), newDebug(env))
	addHeading(parent, "Browse", newListAvailable(env), newSearch(env), newDescribe(env), newGraph(env))
	addHeading(parent, "Catalogs", newCatalog(env))
	addHeading(parent, "In kubectl's words", newGet(env), newDelete(env))
}

// addV0Signposts makes the verbs that only OLM v0 has say where they have gone.
func addV0Signposts(root *cobra.Command) {
	for _, verb := range []string{"approve", "catalog"} {
		root.AddCommand(&cobra.Command{
			Use: verb, Hidden: true, DisableFlagParsing: true,
			RunE: func(_ *cobra.Command, args []string) error {
				return &UsageError{advice.Errorf("%q has no meaning in OLM v1, which %s=on selects", verb, v1Switch).
					Try("Run it for OLM v0.", advice.Plugin(append([]string{"olmv0", verb}, args...)...))}
			},
		})
	}
}
