package cmd

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// v1Switch makes the top-level verbs those of OLM v1.
const v1Switch = "EXPERIMENTAL_USE_OLMV1_APIS"

func prefersV1() bool { return strings.EqualFold(strings.TrimSpace(os.Getenv(v1Switch)), "on") }

func newOLMv1(env *env) *cobra.Command {
	group := asGroup(&cobra.Command{Use: "olmv1", Short: "Manage extensions and catalogs with OLM v1"})
	addV1Commands(group, env)
	return group
}

func addV1Commands(parent *cobra.Command, env *env) {
	addGroup(parent, "Change", newV1Install(env), newV1Upgrade(env), newV1Uninstall(env))
	addGroup(parent, "Inspect", newV1List(env), newV1ListOperands(env), newV1Wait(env), newV1Debug(env))
	addGroup(parent, "Browse", newV1ListAvailable(env), newV1Search(env), newV1Describe(env), newV1Graph(env))
	addGroup(parent, "In kubectl's words",
		verb("get", "List extensions or catalogs", newV1GetExtension(env), newV1GetCatalog(env)),
		verb("create", "Create a catalog, or an operator's custom resource", newV1CreateCatalog(env), newV1CreateOperand(env)),
		verb("update", "Change an extension or a catalog", newV1UpdateExtension(env), newV1UpdateCatalog(env)),
		verb("delete", "Delete extensions or catalogs", newV1DeleteExtension(env), newV1DeleteCatalog(env)),
	)
}

func verb(name, purpose string, nouns ...*cobra.Command) *cobra.Command {
	group := asGroup(&cobra.Command{Use: name, Short: purpose})
	group.AddCommand(nouns...)
	return group
}
