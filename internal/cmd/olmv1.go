package cmd

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
)

// v1Switch makes the top-level verbs those of OLM v1.
const v1Switch = "EXPERIMENTAL_USE_OLMV1_APIS"

func prefersV1() bool { return strings.EqualFold(strings.TrimSpace(os.Getenv(v1Switch)), "on") }

func newOLMv1(env *env) *cobra.Command {
	group := newGroup("olmv1", "Manage extensions and catalogs with OLM v1")
	addV1Commands(group, env)
	return group
}

func addV1Commands(parent *cobra.Command, env *env) {
	addHeading(parent, "Change", newV1Install(env), newV1Upgrade(env), newV1Uninstall(env))
	addHeading(parent, "Inspect", newV1List(env), newV1ListOperands(env), newV1Wait(env), newV1Debug(env))
	addHeading(parent, "Browse", newV1ListAvailable(env), newV1Search(env), newV1Describe(env), newV1Graph(env))
	addHeading(parent, "In kubectl's words",
		newGroup("get", "List extensions or catalogs", newV1GetExtension(env), newV1GetCatalog(env)),
		newGroup("create", "Create a catalog, or an operator's custom resource", newV1CreateCatalog(env), newV1CreateOperand(env)),
		newGroup("update", "Change an extension or a catalog", newV1UpdateExtension(env), newV1UpdateCatalog(env)),
		newGroup("delete", "Delete extensions or catalogs", newV1DeleteExtension(env), newV1DeleteCatalog(env)),
	)
}

// pathOf returns a command's words without those that choose the version of OLM, and that choice.
func pathOf(cmd *cobra.Command) (path string, isV1 bool) {
	path = strings.TrimPrefix(cmd.CommandPath(), cmd.Root().CommandPath()+" ")
	if rest, found := strings.CutPrefix(path, "olmv0 "); found {
		return rest, false
	}
	path, isV1 = strings.CutPrefix(path, "olmv1 ")
	return path, isV1 || prefersV1()
}

// underV1 rewrites the examples of a command that both versions of OLM share.
func underV1(cmd *cobra.Command) *cobra.Command {
	cmd.Example = strings.ReplaceAll(cmd.Example, "kubectl operator ", "kubectl operator olmv1 ")
	return cmd
}

func packageOrExtension(name string) olmv1.Subject { return olmv1.Subject{Name: name, OrPackage: true} }
