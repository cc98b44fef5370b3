// Package bundle models the manifests of one release of an operator.
package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Bundle holds those manifests of a release that the checks look into.
type Bundle struct {
	CSV  *v1alpha1.ClusterServiceVersion
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Roles and Bindings hold the cluster-wide kinds too, which have the same
	// fields; Kind tells them apart.
	Roles    []*rbacv1.Role
	Bindings []*rbacv1.RoleBinding
	// Shipped names every manifest but the CSV.
	Shipped []Object
}

// Object is the identity of a manifest, or of something that OLM makes from one.
type Object struct {
	Kind schema.GroupVersionKind
	// Namespace is empty until OLM has chosen one.
	Namespace, Name string
	// Aggregates is set for a ClusterRole that collects the rules of others.
	Aggregates bool
}

type header struct {
	metav1.TypeMeta
	Metadata        struct{ Name string }   `json:"metadata"`
	AggregationRule *rbacv1.AggregationRule `json:"aggregationRule"`
}

// Parse reads manifests in YAML or JSON. Like OLM, it passes over files that are no manifests.
func Parse(manifests [][]byte) (*Bundle, error) {
	bundle := &Bundle{}
	for _, manifest := range manifests {
		var header header
		if decode(manifest, &header) != nil {
			continue
		}
		if header.Kind != "" && header.Kind != v1alpha1.ClusterServiceVersionKind {
			bundle.Shipped = append(bundle.Shipped, Object{Kind: header.GroupVersionKind(), Name: header.Metadata.Name, Aggregates: header.AggregationRule != nil})
		}
		var err error
		switch header.Kind {
		case v1alpha1.ClusterServiceVersionKind:
			if err = checkQuantities(manifest); err == nil {
				err = decode(manifest, &bundle.CSV)
			}
		case "CustomResourceDefinition":
			// The served-api check reports older CRD formats.
			if header.APIVersion == apiextensionsv1.SchemeGroupVersion.String() {
				err = appendDecoded(&bundle.CRDs, manifest)
			}
		case "Role", "ClusterRole":
			err = appendDecoded(&bundle.Roles, manifest)
		case "RoleBinding", "ClusterRoleBinding":
			err = appendDecoded(&bundle.Bindings, manifest)
		}
		if err != nil {
			return nil, fmt.Errorf("the bundle has a malformed %s: %w", header.Kind, err)
		}
	}
	if bundle.CSV == nil {
		return nil, errors.New("the bundle has no ClusterServiceVersion")
	}
	return bundle, nil
}

func checkQuantities(manifest []byte) error {
	if json.Valid(manifest) {
		return kube.CheckQuantities(manifest)
	}
	converted, err := yaml.YAMLToJSON(manifest)
	return cmp.Or(err, kube.CheckQuantities(converted))
}

func appendDecoded[T any](objects *[]*T, manifest []byte) error {
	object := new(T)
	*objects = append(*objects, object)
	return decode(manifest, object)
}

// decode tries JSON first, since the YAML parser refuses some of it.
func decode[T any](manifest []byte, object *T) error {
	if json.Unmarshal(manifest, object) == nil {
		return nil
	}
	return yaml.Unmarshal(manifest, object)
}
