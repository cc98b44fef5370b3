package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

func packageOrExtension(name string) olmv1.Subject { return olmv1.Subject{Name: name, OrPackage: true} }

func newV1ListOperands(env *env) *cobra.Command {
	return underV1(listOperandsWith(env, func(ctx context.Context, cluster *kube.Cluster, pkg string) ([]*unstructured.Unstructured, []check.Finding, error) {
		operands, err := olmv1.ListOperands(ctx, cluster, packageOrExtension(pkg))
		return operands, nil, err
	}))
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
