package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

type operandFinder func(ctx context.Context, cluster *kube.Cluster, pkg string) ([]*unstructured.Unstructured, []check.Finding, error)

func newListOperands(env *env) *cobra.Command {
	return listOperandsWith(env, func(ctx context.Context, cluster *kube.Cluster, pkg string) ([]*unstructured.Unstructured, []check.Finding, error) {
		return olmv0.ListOperands(ctx, cluster, cluster.Namespace, pkg)
	})
}

func newV1ListOperands(env *env) *cobra.Command {
	return underV1(listOperandsWith(env, func(ctx context.Context, cluster *kube.Cluster, pkg string) ([]*unstructured.Unstructured, []check.Finding, error) {
		operands, err := olmv1.ListOperands(ctx, cluster, packageOrExtension(pkg))
		return operands, nil, err
	}))
}

func listOperandsWith(env *env, find operandFinder) *cobra.Command {
	type row = *unstructured.Unstructured
	var output ui.Output

	cmd := &cobra.Command{
		Use:   "list-operands PACKAGE",
		Short: "List the custom resources that an operator manages",
		Example: `  kubectl operator list-operands cockroachdb
  kubectl operator list-operands cockroachdb -o yaml > backup.yaml`,
		Args: positional("PACKAGE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
				operands, findings, err := find(ctx, cluster, args[0])
				if err != nil {
					return err
				}
				env.ui.Note(findings...)
				return ui.List(env.ui, output, ui.Listing[row]{
					Items: operands, Document: kube.ObjectList(operands), Name: ui.ObjectName,
					Columns: []ui.Column[row]{
						{Header: "APIVERSION", Cell: row.GetAPIVersion},
						{Header: "KIND", Cell: row.GetKind},
						{Header: "NAMESPACE", Cell: row.GetNamespace},
						{Header: "NAME", Cell: row.GetName},
						{Header: "AGE", Cell: func(r row) string { return ui.Age(r.GetCreationTimestamp().Time) }},
					},
				})
			})
		},
	}
	bindOutput(cmd, &output)
	return cmd
}
