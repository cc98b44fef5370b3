// Package operand finds and builds the custom resources that an operator manages.
package operand

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Everywhere is the scope of the whole cluster.
var Everywhere = olm.Scope{All: true}

// Find returns the objects of the types that lie within a scope, ordered by
// API version, kind, namespace and name.
func Find(ctx context.Context, c client.Client, scope olm.Scope, types ...Type) ([]*unstructured.Unstructured, error) {
	namespaces := scope.Targets
	if scope.All || len(namespaces) == 0 {
		namespaces = []string{""}
	}
	var found []*unstructured.Unstructured
	for _, each := range types {
		if each.Kind.Version == "" {
			return nil, fmt.Errorf("list %s: the CRD serves no version", each.Name)
		}
		for _, namespace := range namespaces {
			objects, err := kube.ListKind(ctx, c, each.Kind, client.InNamespace(namespace))
			if err != nil && !kube.IsNotServed(err) {
				return nil, fmt.Errorf("list %s: %w", each.Name, err)
			}
			found = append(found, objects...)
		}
	}
	found = slices.DeleteFunc(found, func(object *unstructured.Unstructured) bool { return !scope.Watches(object.GetNamespace()) })
	slices.SortFunc(found, compare)
	// A cluster-scoped object came once for each namespace.
	return slices.CompactFunc(found, func(a, b *unstructured.Unstructured) bool { return compare(a, b) == 0 }), nil
}

func compare(a, b *unstructured.Unstructured) int {
	return cmp.Or(
		cmp.Compare(a.GetAPIVersion(), b.GetAPIVersion()), cmp.Compare(a.GetKind(), b.GetKind()),
		cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}

// Describe returns "Kind namespace/name" for each object.
func Describe(objects []*unstructured.Unstructured) []string {
	lines := make([]string, len(objects))
	for i, object := range objects {
		lines[i] = kube.RefTo(object).String()
	}
	return lines
}
