// Package packagesv1 holds the fields of a PackageManifest that the plugin reads.
// OLM's own types import a CEL interpreter and more, which every command would start.
package packagesv1

import (
	"bytes"
	"encoding/json"

	"github.com/operator-framework/api/pkg/lib/version"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// SchemeGroupVersion is the package server's API.
var SchemeGroupVersion = schema.GroupVersion{Group: "packages.operators.coreos.com", Version: "v1"}

// AddToScheme registers the types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &PackageManifest{}, &PackageManifestList{})
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}

// PackageManifestList is a list of PackageManifests.
type PackageManifestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []PackageManifest `json:"items"`
}

// PackageManifest is one package of one catalog.
type PackageManifest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Status            PackageManifestStatus `json:"status"`
}

// PackageManifestStatus says where a package is from, and what it offers.
type PackageManifestStatus struct {
	CatalogSource            string           `json:"catalogSource"`
	CatalogSourceNamespace   string           `json:"catalogSourceNamespace"`
	CatalogSourceDisplayName string           `json:"catalogSourceDisplayName"`
	CatalogSourcePublisher   string           `json:"catalogSourcePublisher"`
	DefaultChannel           string           `json:"defaultChannel"`
	Channels                 []PackageChannel `json:"channels"`
	Deprecation              *Deprecation     `json:"deprecation"`
}

// PackageChannel lists a channel's entries without their edges, and describes its head.
type PackageChannel struct {
	Name           string         `json:"name"`
	CurrentCSV     string         `json:"currentCSV"`
	CurrentCSVDesc CSVDescription `json:"currentCSVDesc"`
	Entries        []ChannelEntry `json:"entries"`
	Deprecation    *Deprecation   `json:"deprecation"`
}

// ChannelEntry is one bundle of a channel.
type ChannelEntry struct {
	Name        string       `json:"name"`
	Version     string       `json:"version"`
	Deprecation *Deprecation `json:"deprecation"`
}

// Deprecation is a publisher's advice.
type Deprecation struct {
	Message string `json:"message"`
}

// CSVDescription is an excerpt of a ClusterServiceVersion.
type CSVDescription struct {
	DisplayName               string                             `json:"displayName"`
	LongDescription           string                             `json:"description"`
	Version                   version.OperatorVersion            `json:"version"`
	Provider                  v1alpha1.AppLink                   `json:"provider"`
	Annotations               map[string]string                  `json:"annotations"`
	Keywords                  []string                           `json:"keywords"`
	InstallModes              []v1alpha1.InstallMode             `json:"installModes"`
	CustomResourceDefinitions v1alpha1.CustomResourceDefinitions `json:"customresourcedefinitions"`
	APIServiceDefinitions     v1alpha1.APIServiceDefinitions     `json:"apiservicedefinitions"`
	NativeAPIs                []metav1.GroupVersionKind          `json:"nativeApis"`
	MinKubeVersion            string                             `json:"minKubeVersion"`
}

// GetDefaultChannel takes a package's only channel for its default.
func (m *PackageManifest) GetDefaultChannel() string {
	if m.Status.DefaultChannel == "" && len(m.Status.Channels) == 1 {
		return m.Status.Channels[0].Name
	}
	return m.Status.DefaultChannel
}

// DeepCopyObject implements runtime.Object.
func (m *PackageManifest) DeepCopyObject() runtime.Object { return copyOf(m) }

// DeepCopyObject implements runtime.Object.
func (l *PackageManifestList) DeepCopyObject() runtime.Object { return copyOf(l) }

// copyOf need not be quick: the client copies only empty objects.
func copyOf[T any](original *T) *T {
	var encoded bytes.Buffer
	copied := new(T)
	utilruntime.Must(json.NewEncoder(&encoded).Encode(original))
	utilruntime.Must(json.NewDecoder(&encoded).Decode(copied))
	return copied
}
