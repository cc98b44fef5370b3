// Package operand finds and builds the custom resources that an operator manages.
package operand

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Type is a kind of operand.
type Type struct {
	// Name is that of the CRD.
	Name string
	Kind schema.GroupVersionKind
	// CRD is nil when the user may not read it, or it is not installed yet.
	CRD *apiextensionsv1.CustomResourceDefinition
}

// TypeOf returns a CRD's type at its storage version, which can be read even
// when the operator's conversion webhook is down.
func TypeOf(crd *apiextensionsv1.CustomResourceDefinition) Type {
	kind := schema.GroupVersionKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	for _, version := range crd.Spec.Versions {
		if version.Served && (version.Storage || kind.Version == "") {
			kind.Version = version.Name
		}
	}
	return Type{Name: crd.Name, Kind: kind, CRD: crd}
}

// Described returns the types that CSVs claim to own, each once however many versions they list.
func Described(csvs ...*v1alpha1.ClusterServiceVersion) []Type {
	var types []Type
	for _, csv := range csvs {
		for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
			if !slices.ContainsFunc(types, func(t Type) bool { return t.Name == owned.Name }) {
				types = append(types, Type{Name: owned.Name, Kind: olm.APIOf(owned).GVK()})
			}
		}
	}
	return types
}

// Owned returns those of the described types that the cluster has.
func Owned(ctx context.Context, c client.Reader, csvs ...*v1alpha1.ClusterServiceVersion) ([]Type, error) {
	var types []Type
	for _, described := range Described(csvs...) {
		crd, err := kube.Get[apiextensionsv1.CustomResourceDefinition](ctx, c, "", described.Name)
		switch {
		case apierrors.IsForbidden(err):
			types = append(types, described)
		case err != nil:
			return nil, fmt.Errorf("read CRD %s: %w", described.Name, err)
		case crd != nil:
			types = append(types, TypeOf(crd))
		}
	}
	return types, nil
}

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
