package cmd

import (
	"slices"
	"strings"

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

// addV0Signposts makes the commands that only OLM v0 has say where they have gone.
func addV0Signposts(root *cobra.Command) {
	root.AddCommand(signpost("approve"), signpost("catalog"))
	get, _, _ := root.Find([]string{"get"})
	for _, noun := range []string{"operator", "package", "operand"} {
		get.AddCommand(signpost("get", noun), signpost("get", noun+"s"))
	}
}

func signpost(words ...string) *cobra.Command {
	return &cobra.Command{
		Use: words[len(words)-1], Hidden: true, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			misplaced := advice.Errorf("%q has no meaning in OLM v1, which %s=on selects", strings.Join(words, " "), v1Switch).
				Try("Run it for OLM v0.", advice.Plugin(slices.Concat([]string{"olmv0"}, words, args)...))
			if words[0] == "catalog" {
				misplaced.Try("OLM v1 has get, create, update and delete for its own catalogs.", advice.Plugin("get", "catalogs"))
			}
			return &UsageError{misplaced}
		},
	}
}
