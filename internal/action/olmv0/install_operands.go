package olmv0

import (
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// planOperands adds the operands of --with-operand. Their kinds are checked now, against the catalog.
func (in *installation) planOperands(csv *v1alpha1.ClusterServiceVersion, scope olm.Scope) error {
	for _, kind := range slices.Compact(slices.Clone(in.request.Operands)) {
		recipe := operand.Recipe{Kind: kind}
		step := plan.Step{Verb: plan.VerbCreate, Description: "Create the example of " + kind}
		if csv != nil {
			examples, err := operand.Examples(csv)
			var object *unstructured.Unstructured
			if err == nil {
				object, _, err = recipe.Build(operand.Described(csv), examples)
			}
			if err != nil {
				return fmt.Errorf("--with-operand %s: %w", kind, err)
			}
			if err := operand.Place(object, scope); err != nil {
				return fmt.Errorf("--with-operand %s: %w", kind, err)
			}
			step.Description = fmt.Sprintf("Create %s %s from the example", object.GetKind(), object.GetName())
			in.plan.Manifests = append(in.plan.Manifests, object)
		}
		// Only the installed CRD tells whether the kind is namespaced.
		step.Do = func(ctx context.Context, run *plan.Run) error {
			installed, _, err := servingCSV(ctx, in.cluster, scope.Namespace, in.request.Package)
			if err != nil {
				return err
			}
			object, err := buildOperand(ctx, in.cluster, installed, scope, recipe)
			if err != nil {
				return err
			}
			return plan.CreateOperand(in.cluster, object).Do(ctx, run)
		}
		in.plan.Add(step)
	}
	return nil
}
