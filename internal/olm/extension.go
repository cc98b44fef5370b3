package olm

import (
	"github.com/blang/semver/v4"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Labels that OLM v1 puts on all that it applies for a ClusterExtension.
const (
	ExtensionKindLabel = "olm.operatorframework.io/owner-kind"
	ExtensionNameLabel = "olm.operatorframework.io/owner-name"
)

// Annotations by which Helm, inside OLM v1, knows an object for an extension's own.
const (
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// OwnedBy returns the labels of what OLM v1 has applied for a ClusterExtension.
func OwnedBy(extension string) labels.Set {
	return labels.Set{ExtensionKindLabel: ocv1.ClusterExtensionKind, ExtensionNameLabel: extension}
}

// InstallerName is the name of the account, roles and bindings that the plugin generates for an extension.
func InstallerName(extension string) string { return extension + "-installer" }

// Current returns a condition if it describes the object's present spec, or else nil.
func Current(object metav1.Object, conditions []metav1.Condition, conditionType string) *metav1.Condition {
	condition := meta.FindStatusCondition(conditions, conditionType)
	if condition == nil || condition.ObservedGeneration != object.GetGeneration() {
		return nil
	}
	return condition
}

// IsApplied reports whether OLM v1 has done all that an extension's present spec asks.
// Installed alone does not say so: it stays True while an update fails.
func IsApplied(extension *ocv1.ClusterExtension) bool {
	progressing := Current(extension, extension.Status.Conditions, ocv1.TypeProgressing)
	installed := Current(extension, extension.Status.Conditions, ocv1.TypeInstalled)
	return progressing != nil && progressing.Reason == ocv1.ReasonSucceeded && installed != nil && installed.Status == metav1.ConditionTrue
}

// SourceOf returns what an extension asks of the catalogs.
func SourceOf(extension *ocv1.ClusterExtension) ocv1.CatalogFilter {
	if extension.Spec.Source.Catalog == nil {
		return ocv1.CatalogFilter{}
	}
	return *extension.Spec.Source.Catalog
}

// PackageOf returns the package that an extension installs.
func PackageOf(extension *ocv1.ClusterExtension) string { return SourceOf(extension).PackageName }

// FilterOf returns the bundles that an extension admits.
func FilterOf(extension *ocv1.ClusterExtension) (graph.Filter, error) {
	source := SourceOf(extension)
	within, err := graph.ParseRange(source.Version)
	return graph.Filter{Channels: source.Channels, Range: within, SelfCertified: source.UpgradeConstraintPolicy == ocv1.UpgradeConstraintPolicySelfCertified}, err
}

// CatalogSelectorOf returns the catalogs that an extension looks at.
func CatalogSelectorOf(extension *ocv1.ClusterExtension) (labels.Selector, error) {
	if selector := SourceOf(extension).Selector; selector != nil {
		return metav1.LabelSelectorAsSelector(selector)
	}
	return labels.Everything(), nil
}

// InstalledBundle returns the bundle that an extension has, or the zero Entry.
func InstalledBundle(extension *ocv1.ClusterExtension) graph.Entry {
	if extension.Status.Install == nil {
		return graph.Entry{}
	}
	version, _ := semver.ParseTolerant(extension.Status.Install.Bundle.Version)
	return graph.Entry{Name: extension.Status.Install.Bundle.Name, Version: version}
}
