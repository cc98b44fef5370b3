package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// embedded holds what a file-based catalog says of each bundle's CSV. That is
// most of its size, so it stays undecoded until it is asked for.
type embedded map[bundleKey]manifestProperties

type manifestProperties struct {
	properties []olm.Property
	// description is the package's, which stands in for the CSV's.
	description string
}

func isManifest(p olm.Property) bool {
	return p.Type == property.TypeCSVMetadata || p.Type == property.TypeBundleObject
}

func (e embedded) csv(_ context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	return e[bundleKey{pkg.Name, name}].csv(pkg, name)
}

func (m manifestProperties) csv(pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	for _, each := range m.properties {
		if !isManifest(each) {
			continue
		}
		decode := csvFromMetadata
		if each.Type == property.TypeBundleObject {
			decode = csvFromObject
		}
		csv, err := decode(each.Value)
		if err != nil {
			return nil, fmt.Errorf("the %s property of %s is malformed: %w", each.Type, name, err)
		}
		if csv != nil {
			csv.Name, csv.Spec.Version.Version = name, pkg.Bundles[name].Version
			csv.Spec.Description = cmp.Or(csv.Spec.Description, m.description)
			return csv, nil
		}
	}
	return nil, ErrNoCSV
}

func csvFromMetadata(value json.RawMessage) (*v1alpha1.ClusterServiceVersion, error) {
	var from property.CSVMetadata
	err := json.Unmarshal(value, &from)
	return &v1alpha1.ClusterServiceVersion{
		ObjectMeta: metav1.ObjectMeta{Annotations: from.Annotations, Labels: from.Labels},
		Spec: v1alpha1.ClusterServiceVersionSpec{
			DisplayName: from.DisplayName, Description: from.Description, Keywords: from.Keywords, Provider: from.Provider,
			InstallModes: from.InstallModes, NativeAPIs: from.NativeAPIs, MinKubeVersion: from.MinKubeVersion,
			CustomResourceDefinitions: from.CustomResourceDefinitions, APIServiceDefinitions: from.APIServiceDefinitions,
		},
	}, err
}

// csvFromObject returns nil for an object of another kind.
func csvFromObject(value json.RawMessage) (*v1alpha1.ClusterServiceVersion, error) {
	var object property.BundleObject
	if err := json.Unmarshal(value, &object); err != nil {
		return nil, err
	}
	text, err := yaml.ToJSON(object.Data)
	if err != nil {
		return nil, err
	}
	var header metav1.TypeMeta
	if err := json.Unmarshal(text, &header); err != nil || header.Kind != v1alpha1.ClusterServiceVersionKind {
		return nil, err
	}
	return decodeCSV(text)
}

func decodeCSV(text []byte) (*v1alpha1.ClusterServiceVersion, error) {
	if err := kube.CheckQuantities(text); err != nil {
		return nil, err
	}
	csv := &v1alpha1.ClusterServiceVersion{}
	return csv, json.Unmarshal(text, csv)
}
