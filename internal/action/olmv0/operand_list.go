package olmv0

import (
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

// ListOperands returns the custom resources within an operator's scope, whatever state it is in.
func ListOperands(ctx context.Context, c client.Client, namespace, pkg string) ([]*unstructured.Unstructured, []check.Finding, error) {
	state, err := readObjects(ctx, c, namespace, false)
	if err != nil {
		return nil, nil, err
	}
	operator := state.Operator(pkg)
	types, err := operandTypes(ctx, c, operator)
	if err != nil {
		return nil, nil, err
	}
	if !operator.Exists() && len(types) == 0 {
		return nil, nil, notInstalled(ctx, c, state, pkg)
	}
	var findings []check.Finding
	scope := state.ScopeOf(operator)
	if len(state.Groups) == 0 && !scope.All {
		findings = append(findings, check.Warnf(check.CodeOperands, "namespace %q has no OperatorGroup, so there may be more operands outside %s", namespace, quoted(scope.Targets)))
	}
	operands, err := operand.Find(ctx, c, scope, types...)
	return operands, findings, err
}

// operandTypes returns the types that an operator's CSVs own, and those that
// OLM labelled for it: CRDs outlive the CSV that brought them.
func operandTypes(ctx context.Context, c client.Client, operator olm.Operator) ([]operand.Type, error) {
	types, err := operand.Owned(ctx, c, operator.CSVs...)
	if err != nil {
		return nil, err
	}
	label := olm.ComponentLabel(operator.Package, operator.Namespace)
	if !kube.IsLabelKey(label) {
		return types, nil
	}
	labelled, err := kube.List[apiextensionsv1.CustomResourceDefinition](ctx, c, client.HasLabels{label})
	for _, crd := range labelled {
		if !slices.ContainsFunc(types, func(t operand.Type) bool { return t.Name == crd.Name }) {
			types = append(types, operand.TypeOf(crd))
		}
	}
	return types, unlessForbidden(err)
}
