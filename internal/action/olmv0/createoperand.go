package olmv0

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// A new operator's webhook can take a moment longer than its pod to answer.
const (
	webhookLimit = 30 * time.Second
	webhookRetry = 2 * time.Second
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
	if file := recipe.Values; file != nil && cluster.NamespaceGiven && file.GetNamespace() != "" && file.GetNamespace() != cluster.Namespace {
		return nil, fmt.Errorf("the file says namespace %q, and -n says %q", file.GetNamespace(), cluster.Namespace)
	}
	csv, scope, err := servingCSV(ctx, cluster, cluster.Namespace, pkg)
	if err != nil {
		return nil, err
	}
	object, err := buildOperand(ctx, cluster, csv, scope, recipe)
	if err != nil {
		return nil, err
	}
	step := createOperand(cluster, object)
	if existing, err := findNamesake(ctx, cluster, object); err != nil {
		return nil, err
	} else if existing != nil && !operand.Fulfils(existing, object) {
		return nil, advice.Errorf("%s already exists, with other values", kube.RefTo(object)).Try("Choose another name with --name.")
	} else if existing != nil {
		step.Try = nil
	}
	return &plan.Plan{Summary: fmt.Sprintf("Create an operand of %s", pkg), Steps: []plan.Step{step}, Manifests: []client.Object{object}}, nil
}

func buildOperand(ctx context.Context, cluster *kube.Cluster, csv *v1alpha1.ClusterServiceVersion, scope olm.Scope, recipe operand.Recipe) (*unstructured.Unstructured, error) {
	types, err := operand.Owned(ctx, cluster, csv)
	if err != nil {
		return nil, err
	}
	examples, err := operand.Examples(csv)
	if err != nil && (recipe.Values == nil || recipe.Values.GetKind() == "") {
		return nil, err
	}
	object, chosen, err := recipe.Build(types, examples)
	if err != nil {
		return nil, err
	}
	var namespaced bool
	if chosen.CRD != nil {
		namespaced = chosen.CRD.Spec.Scope == apiextensionsv1.NamespaceScoped
	} else if namespaced, err = cluster.IsObjectNamespaced(object); err != nil {
		return nil, err
	}
	if !namespaced {
		object.SetNamespace("")
		return object, nil
	}
	return object, placeOperand(object, scope)
}

// placeOperand puts an object where the operator will see it.
func placeOperand(object *unstructured.Unstructured, scope olm.Scope) error {
	namespace := cmp.Or(object.GetNamespace(), scope.Namespace)
	if object.GetNamespace() == "" && len(scope.Targets) == 1 {
		namespace = scope.Targets[0]
	}
	if !scope.Watches(namespace) {
		return advice.Errorf("the operator is not known to watch namespace %q", namespace).
			Detail(advice.List("it watches", scope.Targets)).Try("Run \"create operand\" with -n and one of those.")
	}
	object.SetNamespace(namespace)
	return nil
}

func findNamesake(ctx context.Context, c client.Reader, object *unstructured.Unstructured) (existing *unstructured.Unstructured, err error) {
	live := kube.Blank(object.GroupVersionKind())
	if err = c.Get(ctx, client.ObjectKeyFromObject(object), live); err == nil {
		existing = live
	}
	return existing, client.IgnoreNotFound(err)
}

// createOperand returns a step that creates an object unless it exists. It never overwrites one.
func createOperand(cluster *kube.Cluster, object *unstructured.Unstructured) plan.Step {
	step := plan.Create(cluster, object, nil)
	create := step.Do
	step.Do = func(ctx context.Context, run *plan.Run) error {
		deadline := time.Now().Add(webhookLimit)
		return run.Await(ctx, nil, func() (plan.Progress, error) {
			err := create(ctx, run)
			switch {
			case apierrors.IsAlreadyExists(err):
				run.Announce(kube.RefTo(object), "unchanged")
				err = nil
			case apierrors.IsInternalError(err) && time.Now().Before(deadline):
				return plan.Progress{Blocker: "the operator's webhook: " + err.Error(), LookAgain: webhookRetry}, nil
			}
			return plan.Progress{Done: true}, err
		})
	}
	return step
}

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
			if err := placeOperand(object, scope); err != nil {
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
			return createOperand(in.cluster, object).Do(ctx, run)
		}
		in.plan.Add(step)
	}
	return nil
}

func notRunningYet(operator olm.Operator) error {
	failure := advice.Errorf("operator %q has a Subscription, but no CSV yet", operator.Package)
	failure.Fixes = []advice.Fix{waitFix(operator.Package, operator.Namespace)}
	return failure
}
