package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// An operandMaker is what "create operand" needs of a version of OLM.
type operandMaker struct {
	examples func(ctx context.Context, cluster *kube.Cluster, pkg string) ([]operand.Example, error)
	plan     func(ctx context.Context, cluster *kube.Cluster, pkg string, recipe operand.Recipe) (*plan.Plan, error)
}

func newCreateOperand(env *env) *cobra.Command {
	return createOperandWith(env, operandMaker{examples: olmv0.ListExamples, plan: olmv0.PlanCreateOperand})
}

func newV1CreateOperand(env *env) *cobra.Command {
	cmd := createOperandWith(env, operandMaker{
		examples: func(ctx context.Context, cluster *kube.Cluster, pkg string) ([]operand.Example, error) {
			return olmv1.ListExamples(ctx, cluster, packageOrExtension(pkg))
		},
		plan: func(ctx context.Context, cluster *kube.Cluster, pkg string, recipe operand.Recipe) (*plan.Plan, error) {
			return olmv1.PlanCreateOperand(ctx, cluster, packageOrExtension(pkg), recipe)
		},
	})
	cmd.Example = `  kubectl operator olmv1 create operand cockroachdb
  kubectl operator olmv1 create operand cockroachdb Cockroachdb --name ledger --dry-run -o yaml`
	return cmd
}

func createOperandWith(env *env, maker operandMaker) *cobra.Command {
	var recipe operand.Recipe
	var file string
	change := change{failure: "failed to create operand", declarative: true}

	cmd := &cobra.Command{
		Use:     "operand PACKAGE [KIND[/EXAMPLE]]",
		Aliases: []string{"operands"},
		Short:   "Create a custom resource from one of the operator's examples",
		Long: `Create a custom resource from one of the operator's examples.

Without a kind it lists the examples. A file with a kind of its own replaces the
example; any other is merged into it. --set comes last, and its values take the
types of the CRD's schema. -n may name any namespace that the operator watches.`,
		Example: `  kubectl operator create operand prometheus
  kubectl operator create operand prometheus Alertmanager --name alerts --set spec.replicas=1`,
		Args: positional("PACKAGE", "[KIND]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			recipe.Kind = argument(args, 1)
			if file != "" {
				text, err := readInput(cmd, file, kube.LargestDocument)
				if err == nil {
					recipe.Values, err = operand.ParseValues(text)
				}
				if err != nil {
					return fmt.Errorf("--filename %s: %w", file, err)
				}
			}
			if recipe.Kind == "" && recipe.Name == "" && file == "" && len(recipe.Settings) == 0 {
				return maker.listExamples(cmd, env, args[0], ui.Output{Format: change.format})
			}
			return change.run(cmd, env, func(ctx context.Context, cluster *kube.Cluster) (*plan.Plan, error) {
				return maker.plan(ctx, cluster, args[0], recipe)
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(trimmed(&recipe.Name), "name", "Name of the new object (default: the example's)")
	flags.Var(repeated(&recipe.Settings, "path=value", operand.ParseSetting), "set", "Set a field, such as spec.nodes[0].size=3 (repeatable)")
	flags.StringVarP(&file, "filename", "f", "", "YAML or JSON file with the object, or with fields to merge; - reads standard input")
	change.bind(cmd)
	return cmd
}

func (m operandMaker) listExamples(cmd *cobra.Command, env *env, pkg string, output ui.Output) error {
	type row = operand.Example
	return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
		examples, err := m.examples(ctx, cluster, pkg)
		if err != nil {
			return err
		}
		return ui.List(env.ui, output, ui.Listing[row]{
			Items: examples, Name: row.String,
			Columns: []ui.Column[row]{
				{Header: "KIND", Cell: func(r row) string { return r.Object.GetKind() }},
				{Header: "APIVERSION", Cell: func(r row) string { return r.Object.GetAPIVersion() }},
				{Header: "NAME", Cell: func(r row) string { return r.Object.GetName() }},
				{Header: "SOURCE", Cell: func(r row) string { return string(r.Source) }},
			},
		})
	})
}
