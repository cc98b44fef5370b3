package olmv0

import (
	"context"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// ListExamples returns the examples of the operator that serves the namespace.
func ListExamples(ctx context.Context, cluster *kube.Cluster, pkg string) ([]operand.Example, error) {
	csv, _, err := servingCSV(ctx, cluster, cluster.Namespace, pkg)
	if err != nil {
		return nil, err
	}
	return operand.Examples(csv)
}

// PlanCreateOperand plans the creation of one custom resource.
func PlanCreateOperand(ctx context.Context, cluster *kube.Cluster, pkg string, recipe operand.Recipe) (*plan.Plan, error) {
	csv, scope, err := servingCSV(ctx, cluster, cluster.Namespace, pkg)
	if err != nil {
		return nil, err
	}
	object, err := buildOperand(ctx, cluster, csv, scope, recipe)
	if err != nil {
		return nil, err
	}
	return plan.ForOperand(ctx, cluster, pkg, object)
}

func buildOperand(ctx context.Context, cluster *kube.Cluster, csv *v1alpha1.ClusterServiceVersion, scope olm.Scope, recipe operand.Recipe) (*unstructured.Unstructured, error) {
	types, err := operand.Owned(ctx, cluster, csv)
	if err != nil {
		return nil, err
	}
	return recipe.Make(ctx, cluster, types, csv, scope)
}

func notRunningYet(operator olm.Operator) error {
	failure := advice.Errorf("operator %q has a Subscription, but no CSV yet", operator.Package)
	failure.Fixes = []advice.Fix{waitFix(operator.Package, operator.Namespace)}
	return failure
}

// servingCSV returns the CSV of the installation that lives in the namespace
// or watches it, which OLM shows by putting a copy there.
func servingCSV(ctx context.Context, c client.Client, namespace, pkg string) (*v1alpha1.ClusterServiceVersion, olm.Scope, error) {
	state, err := readObjects(ctx, c, namespace, false)
	if err != nil {
		return nil, olm.Scope{}, err
	}
	operator := state.Operator(pkg)
	if operator.CSV() != nil {
		return operator.CSV(), state.ScopeOf(operator), nil
	}
	if operator.Exists() {
		return nil, olm.Scope{}, notRunningYet(operator)
	}
	copies, err := kube.List[v1alpha1.ClusterServiceVersion](ctx, c, client.InNamespace(namespace), client.HasLabels{v1alpha1.CopiedLabelKey})
	if err != nil {
		return nil, olm.Scope{}, err
	}
	if copied := (olm.Namespace{Name: namespace, CSVs: copies}).Operator(pkg).CSV(); copied != nil {
		return copied, olm.NewScope(namespace, namespace), nil
	}
	return nil, olm.Scope{}, notInstalled(ctx, c, state, pkg)
}
