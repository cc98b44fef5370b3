package cmd

import (
	"strings"

	"github.com/spf13/cobra"
)

// The verbs of kubectl are second names for the plugin's own commands.

func newGet(env *env) *cobra.Command {
	return newGroup("get", "List operators, packages, operands or catalogs",
		respell(newList(env), "list", "get operators", "operator"),
		respell(newListAvailable(env), "list-available", "get packages", "package"),
		respell(newListOperands(env), "list-operands", "get operands", "operand"),
		respell(newCatalogList(env), "catalog list", "get catalogs", "catalog"),
	)
}

func newCreate(env *env) *cobra.Command {
	return newGroup("create", "Create an operator's custom resource, or a catalog",
		newCreateOperand(env), respell(newCatalogAdd(env), "catalog add", "create catalog", "catalogs"))
}

func newDelete(env *env) *cobra.Command {
	return newGroup("delete", "Delete a catalog", respell(newCatalogRemove(env), "catalog remove", "delete catalog", "catalogs"))
}

// respell renames a command, in its examples too, and lets it answer to the other number of its noun.
func respell(cmd *cobra.Command, original, spelling, alias string) *cobra.Command {
	_, noun, _ := strings.Cut(spelling, " ")
	cmd.Use = noun + strings.TrimPrefix(cmd.Use, cmd.Name())
	cmd.Aliases, cmd.Annotations = []string{alias}, map[string]string{originalAnnotation: original}
	cmd.Example = strings.ReplaceAll(cmd.Example, "kubectl operator "+original, "kubectl operator "+spelling)
	return cmd
}

const originalAnnotation = "original"

// Original returns the command of which this is a second name, or else itself.
func Original(cmd *cobra.Command) *cobra.Command {
	path, respelled := cmd.Annotations[originalAnnotation]
	if !respelled {
		return cmd
	}
	original, _, _ := cmd.Parent().Parent().Find(strings.Fields(path))
	return original
}
