package operand

import (
	"cmp"
	"context"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Make builds an object from a CSV's examples, and places it within the operator's scope.
func (r Recipe) Make(ctx context.Context, cluster *kube.Cluster, types []Type, csv *v1alpha1.ClusterServiceVersion, scope olm.Scope) (*unstructured.Unstructured, error) {
	if file := r.Values; file != nil && cluster.NamespaceGiven && file.GetNamespace() != "" && file.GetNamespace() != cluster.Namespace {
		return nil, fmt.Errorf("the file says namespace %q, and -n says %q", file.GetNamespace(), cluster.Namespace)
	}
	examples, err := Examples(csv)
	if err != nil && (r.Values == nil || r.Values.GetKind() == "") {
		return nil, err
	}
	object, chosen, err := r.Build(types, examples)
	if err != nil {
		return nil, err
	}
	var namespaced bool
	if chosen.CRD != nil {
		namespaced = chosen.CRD.Spec.Scope == apiextensionsv1.NamespaceScoped
	} else if namespaced, err = cluster.IsNamespaced(ctx, object); err != nil {
		return nil, err
	}
	if !namespaced {
		object.SetNamespace("")
		return object, nil
	}
	return object, Place(object, scope)
}

// Place puts an object where the operator will see it.
func Place(object *unstructured.Unstructured, scope olm.Scope) error {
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
