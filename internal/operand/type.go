package operand

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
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

func findType(types []Type, typed string) (Type, error) {
	var matches []Type
	var kinds, qualified []string
	for _, each := range types {
		kinds = append(kinds, each.Kind.Kind)
		if slices.Contains(each.spellings(), strings.ToLower(typed)) {
			matches, qualified = append(matches, each), append(qualified, each.Kind.GroupKind().String())
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return Type{}, advice.Errorf("several kinds are called %q", typed).Detail(advice.List("kinds", qualified))
	case typed == "":
		return Type{}, advice.Errorf("name the KIND to create").Detail(advice.List("kinds", kinds))
	default:
		return Type{}, advice.Errorf("the operator has no kind %q", typed).Detail(advice.DidYouMean(typed, kinds), advice.List("kinds", kinds))
	}
}

// spellings returns, in lower case, each way in which kubectl lets one name the type.
func (t Type) spellings() []string {
	plural, _, _ := strings.Cut(t.Name, ".")
	spellings := []string{strings.ToLower(t.Kind.Kind), strings.ToLower(t.Kind.GroupKind().String()), plural, t.Name}
	if t.CRD != nil {
		spellings = append(spellings, t.CRD.Spec.Names.ShortNames...)
	}
	return spellings
}

func (t Type) schemaOf(object *unstructured.Unstructured) *apiextensionsv1.JSONSchemaProps {
	if t.CRD == nil {
		return nil
	}
	for _, version := range t.CRD.Spec.Versions {
		if version.Name == object.GroupVersionKind().Version && version.Schema != nil {
			return version.Schema.OpenAPIV3Schema
		}
	}
	return nil
}
