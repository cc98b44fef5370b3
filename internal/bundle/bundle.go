// Package bundle models the manifests of one release of an operator.
package bundle

import (
	"errors"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// Bundle holds those manifests of a release that the checks look into.
type Bundle struct {
	CSV  *v1alpha1.ClusterServiceVersion
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Roles and Bindings hold the cluster-wide kinds too, which have the same
	// fields; Kind tells them apart.
	Roles    []*rbacv1.Role
	Bindings []*rbacv1.RoleBinding
}

// Parse reads manifests in YAML or JSON. Like OLM, it passes over files that are no manifests.
func Parse(manifests [][]byte) (*Bundle, error) {
	bundle := &Bundle{}
	for _, manifest := range manifests {
		var header metav1.TypeMeta
		if yaml.Unmarshal(manifest, &header) != nil {
			continue
		}
		var err error
		switch header.Kind {
		case v1alpha1.ClusterServiceVersionKind:
			err = yaml.Unmarshal(manifest, &bundle.CSV)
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

func appendDecoded[T any](objects *[]*T, manifest []byte) error {
	object := new(T)
	*objects = append(*objects, object)
	return yaml.Unmarshal(manifest, object)
}
