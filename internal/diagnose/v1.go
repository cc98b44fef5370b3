package diagnose

import (
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// V1 is what only a snapshot of OLM v1 has. Such a snapshot is always of the
// whole cluster, and its findings hold an extension's name as their Package.
type V1 struct {
	Extensions []*ocv1.ClusterExtension `json:"extensions,omitempty"`
	Catalogs   []*ocv1.ClusterCatalog   `json:"catalogs,omitempty"`
	// MissingNamespaces are those that an extension names, and that do not exist.
	MissingNamespaces []string `json:"missingNamespaces,omitempty"`
}

// Around returns a snapshot of OLM v1 with only some of its extensions, their Deployments and the catalogs that they select.
func (s *Snapshot) Around(extensions []*ocv1.ClusterExtension) *Snapshot {
	names, selected := sets.New[string](), sets.New[*ocv1.ClusterCatalog]()
	for _, extension := range extensions {
		names.Insert(extension.Name)
		selected.Insert(s.V1.catalogsOf(extension)...)
	}
	part := *s
	part.V1 = &V1{Extensions: extensions, Catalogs: only(s.V1.Catalogs, selected.Has), MissingNamespaces: s.V1.MissingNamespaces}
	part.Deployments = only(s.Deployments, func(d *appsv1.Deployment) bool { return names.Has(extensionOf(d)) })
	return &part
}

// splitExtensions returns a snapshot of each extension, named after its namespace.
func (s *Snapshot) splitExtensions() []*Snapshot {
	deployments, pods := grouped(s.Deployments, extensionOf), grouped(s.Pods, (*corev1.Pod).GetNamespace)
	return mapped(s.V1.Extensions, func(extension *ocv1.ClusterExtension) *Snapshot {
		part := *s
		part.Name, part.extension = extension.Spec.Namespace, extension
		part.Deployments, part.Pods = deployments[extension.Name], pods[extension.Spec.Namespace]
		return &part
	})
}

// catalogsOf returns the catalogs that an extension selects, enabled or not.
func (v *V1) catalogsOf(extension *ocv1.ClusterExtension) []*ocv1.ClusterCatalog {
	selector, err := olm.CatalogSelectorOf(extension)
	return only(v.Catalogs, func(catalog *ocv1.ClusterCatalog) bool {
		return err == nil && selector.Matches(labels.Set(catalog.Labels))
	})
}

// lastEdit is when more than an object's status last changed. OLM v1's conditions
// do not tell: Progressing stays True as it goes from Succeeded to Retrying.
func lastEdit(object metav1.Object) time.Time {
	last := object.GetCreationTimestamp().Time
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource == "" && entry.Time != nil {
			last = later(last, entry.Time.Time)
		}
	}
	return last
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func extensionOf(deployment *appsv1.Deployment) string {
	return deployment.Labels[olm.ExtensionNameLabel]
}
