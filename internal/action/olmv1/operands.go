package olmv1

import (
	"context"
	"errors"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// ListOperands returns the objects of an extension's CRDs in all namespaces, also if only the CRDs are left.
func ListOperands(ctx context.Context, c client.Client, subject Subject) ([]*unstructured.Unstructured, error) {
	name := subject.Name
	extension, missing := subject.find(ctx, c)
	if extension != nil {
		name = extension.Name
	} else if !errors.Is(missing, errNotInstalled) {
		return nil, missing
	}
	types, err := typesOf(ctx, c, name)
	switch {
	case err != nil:
		return nil, err
	case len(types) == 0:
		return nil, missing
	default:
		return operand.Find(ctx, c, operand.Everywhere, types...)
	}
}

// ListExamples returns the examples of an extension's operator.
func ListExamples(ctx context.Context, c client.Client, subject Subject) ([]operand.Example, error) {
	_, csv, err := findDescribed(ctx, c, subject)
	if err != nil {
		return nil, err
	}
	return operand.Examples(csv)
}

// PlanCreateOperand plans the creation of one custom resource.
func PlanCreateOperand(ctx context.Context, cluster *kube.Cluster, subject Subject, recipe operand.Recipe) (*plan.Plan, error) {
	extension, csv, err := findDescribed(ctx, cluster, subject)
	if err != nil {
		return nil, err
	}
	types, err := typesOf(ctx, cluster, extension.Name)
	if err != nil {
		return nil, err
	}
	scope := scopeOf(extension)
	if scope.Namespace = cluster.Namespace; cluster.NamespaceGiven && !scope.Watches(cluster.Namespace) {
		return nil, fmt.Errorf("the operator watches namespace %q, and not %q", scope.Targets[0], cluster.Namespace)
	}
	object, err := recipe.Make(ctx, cluster, types, csv, scope)
	if err != nil {
		return nil, err
	}
	return plan.ForOperand(ctx, cluster, olm.PackageOf(extension), object)
}

// findDescribed returns an extension and the annotations of its CSV, which OLM v1 keeps only on the operator's pods.
func findDescribed(ctx context.Context, c client.Client, subject Subject) (*ocv1.ClusterExtension, *v1alpha1.ClusterServiceVersion, error) {
	extension, err := subject.find(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	csv := &v1alpha1.ClusterServiceVersion{}
	if csv.Name = olm.InstalledBundle(extension).Name; csv.Name == "" {
		return nil, nil, advice.Errorf("extension %q has no bundle installed yet", extension.Name).Try("Wait for it.", advice.Plugin("olmv1", "wait", extension.Name))
	}
	deployments, err := kube.List[appsv1.Deployment](ctx, c, client.InNamespace(extension.Spec.Namespace), ownedBy(extension.Name))
	if len(deployments) > 0 {
		csv.Annotations = deployments[0].Spec.Template.Annotations
	}
	return extension, csv, err
}
