package complete

import (
	"cmp"
	"context"
	"slices"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// V1 reads the ClusterCatalogs, which come from the cache once any command has downloaded them.
var V1 = Shelf{name: "olmv1", read: func(ctx context.Context, cluster *kube.Cluster, line Line, query catalog.Query) ([]*catalog.Catalog, error) {
	selector, err := labels.Parse(line.CatalogSelector)
	if err != nil {
		return nil, err
	}
	catalogd := catalog.NewCatalogd(cluster, line.CatalogdNamespace)
	defer catalogd.Close()
	return catalogd.In(selector).Read(ctx, query)
}}

// Objects of OLM v1, and those that it refers to.
var (
	Extensions      = objects(ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind))
	ClusterCatalogs = objects(olmv1.CatalogKind)
	ExtensionLabels = labelsOf(ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind))
	CatalogLabels   = labelsOf(olmv1.CatalogKind)
	ServiceAccounts = objects(corev1.SchemeGroupVersion.WithKind("ServiceAccount"))
)

// ExtensionsOrPackages adds an extension's package where the word is the start of that, and not of its name.
var ExtensionsOrPackages = onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
	extensions, err := kube.List[ocv1.ClusterExtension](ctx, cluster)
	return each(extensions, func(extension *ocv1.ClusterExtension) string {
		if strings.HasPrefix(extension.Name, line.Word) {
			return extension.Name
		}
		return olm.PackageOf(extension)
	}), err
})

// ExtensionChannels completes the channels of the line's extension.
var ExtensionChannels = extended(func(ctx context.Context, line Line, _ graph.Entry) ([]string, error) {
	return V1.Channels(ctx, line)
})

// ExtensionVersions completes the versions that the line's extension could have.
var ExtensionVersions = extended(func(ctx context.Context, line Line, _ graph.Entry) ([]string, error) {
	return V1.Versions(ctx, line)
})

// UpdateVersions completes those of them that are later than its own.
var UpdateVersions = extended(V1.versionsAbove)

// extended fills in, from the line's extension, what the line leaves open.
func extended(read func(context.Context, Line, graph.Entry) ([]string, error)) Source {
	return onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
		extensions, err := kube.List[ocv1.ClusterExtension](ctx, cluster)
		i := slices.IndexFunc(extensions, func(e *ocv1.ClusterExtension) bool { return e.Name == cmp.Or(line.Package, line.Name) })
		if i < 0 {
			i = slices.IndexFunc(extensions, func(e *ocv1.ClusterExtension) bool { return olm.PackageOf(e) == line.Package })
		}
		if i < 0 {
			return nil, err
		}
		source := olm.SourceOf(extensions[i])
		if line.Package = source.PackageName; len(line.Channels) == 0 {
			line.Channels = source.Channels
		}
		if selector, err := olm.CatalogSelectorOf(extensions[i]); err == nil && line.CatalogSelector == "" && line.Catalog.Name == "" {
			line.CatalogSelector = selector.String()
		}
		return read(ctx, line, olm.InstalledBundle(extensions[i]))
	})
}

// ExtensionKinds is OperandKinds for an extension.
var ExtensionKinds = onCluster(func(ctx context.Context, cluster *kube.Cluster, line Line) ([]string, error) {
	examples, err := olmv1.ListExamples(ctx, cluster, olmv1.Subject{Name: line.Package, OrPackage: true})
	return line.kindsOf(examples), err
})
