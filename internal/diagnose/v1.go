package diagnose

import (
	"slices"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

const clusterCatalogKind = "ClusterCatalog"

// V1 is what only a snapshot of OLM v1 has. Such a snapshot is always of the
// whole cluster, and its findings hold an extension's name as their Package.
type V1 struct {
	Extensions []*ocv1.ClusterExtension `json:"extensions,omitempty"`
	Catalogs   []*ocv1.ClusterCatalog   `json:"catalogs,omitempty"`
	// MissingNamespaces are those that an extension names, and that do not exist.
	MissingNamespaces []string `json:"missingNamespaces,omitempty"`
}

// OfExtension returns what keeps an extension from running as its present spec
// asks, the earliest cause first. That includes what may pass, such as a pod
// that is starting, and leaves out deprecations. Any of the slices may be nil.
func OfExtension(extension *ocv1.ClusterExtension, catalogs []*ocv1.ClusterCatalog, deployments []*appsv1.Deployment, pods []*corev1.Pod) []Finding {
	// Other catalogs do not hold it up, whatever their state.
	culprit := setbackOf(extension).catalog()
	catalogs = only(catalogs, func(catalog *ocv1.ClusterCatalog) bool { return catalog.Name == culprit || !olm.IsEnabled(catalog) })
	snapshot := &Snapshot{V1: &V1{Extensions: []*ocv1.ClusterExtension{extension}, Catalogs: catalogs}, Deployments: deployments, Pods: pods}
	return only(Run(snapshot), func(f Finding) bool { return f.Stage != StageAdvisory && (f.Package != "" || f.Object.Name == culprit) })
}

// OfCatalog returns what keeps a catalog from serving what its present spec asks.
func OfCatalog(catalog *ocv1.ClusterCatalog) []Finding {
	return Run(&Snapshot{V1: &V1{Catalogs: []*ocv1.ClusterCatalog{catalog}}}, StageCatalog, StageRemoval)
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
	part.Deployments = only(s.Deployments, func(d *appsv1.Deployment) bool { return names.Has(d.Labels[olm.ExtensionNameLabel]) })
	return &part
}

// splitExtensions returns a snapshot of each extension, named after its namespace.
func (s *Snapshot) splitExtensions() []*Snapshot {
	pods, deployments := byNamespace(s.Pods), map[string][]*appsv1.Deployment{}
	for _, deployment := range s.Deployments {
		owner := deployment.Labels[olm.ExtensionNameLabel]
		deployments[owner] = append(deployments[owner], deployment)
	}
	return mapped(s.V1.Extensions, func(extension *ocv1.ClusterExtension) *Snapshot {
		part := *s
		part.Name, part.extension = extension.Spec.Namespace, extension
		part.Deployments, part.Pods = deployments[extension.Name], pods[extension.Spec.Namespace]
		return &part
	})
}

// eachExtension looks for a fault of an extension that is not being deleted.
func eachExtension(find func(*Snapshot, *ocv1.ClusterExtension) *Finding) func(*Snapshot) []Finding {
	return once(func(s *Snapshot) *Finding {
		if s.extension.DeletionTimestamp != nil {
			return nil
		}
		return find(s, s.extension)
	})
}

// eachClusterCatalog looks for a fault of a catalog that is not being deleted.
func eachClusterCatalog(find func(*ocv1.ClusterCatalog) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(only(s.V1.Catalogs, func(catalog *ocv1.ClusterCatalog) bool { return catalog.DeletionTimestamp == nil }), find)
	}
}

// catalogsOf returns the catalogs that an extension selects, enabled or not.
func (v *V1) catalogsOf(extension *ocv1.ClusterExtension) []*ocv1.ClusterCatalog {
	selector, err := olm.CatalogSelectorOf(extension)
	return only(v.Catalogs, func(catalog *ocv1.ClusterCatalog) bool {
		return err == nil && selector.Matches(labels.Set(catalog.Labels))
	})
}

func (v *V1) catalog(name string) *ocv1.ClusterCatalog {
	if i := slices.IndexFunc(v.Catalogs, func(catalog *ocv1.ClusterCatalog) bool { return catalog.Name == name }); i >= 0 {
		return v.Catalogs[i]
	}
	return nil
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

func packageOf(extension *ocv1.ClusterExtension) string { return olm.SourceOf(extension).PackageName }

func v1Command(args ...string) string { return advice.Plugin(append([]string{"olmv1"}, args...)...) }

func updateExtension(extension *ocv1.ClusterExtension, flags ...string) string {
	return v1Command(append([]string{"update", "extension", extension.Name}, flags...)...)
}
