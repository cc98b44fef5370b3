package olm

import (
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// Labels and annotations that OLM reads or writes.
const (
	// ComponentLabelPrefix starts the label that ties an object to an Operator object.
	ComponentLabelPrefix = "operators.coreos.com/"
	// OwnerLabel holds the name of the CSV that an object was made for.
	OwnerLabel = "olm.owner"
	// CatalogPodLabel holds the name of the CatalogSource that a pod serves.
	CatalogPodLabel = "olm.catalogSource"
	// UnpackLabel marks an unpack Job and its pod with the name of the ConfigMap that they fill.
	UnpackLabel = "operatorframework.io/bundle-unpack-ref"
	// GeneratedByAnnotation marks a Subscription that OLM made for a dependency.
	GeneratedByAnnotation = "olm.generated-by"
	// ExcludeGlobalAnnotation on an OperatorGroup hides the global catalogs from its namespace.
	ExcludeGlobalAnnotation = "olm.operatorframework.io/exclude-global-namespace-resolution"
)

// Annotations that the plugin writes on Subscriptions. They outlive a release: never rename them.
const (
	// IntendedApprovalAnnotation holds the policy to restore on a Subscription that is held on Manual.
	IntendedApprovalAnnotation = "kubectl-operator.github.io/intended-approval"
	// NudgeAnnotation is added and removed to make OLM resolve again.
	NudgeAnnotation = "kubectl-operator.github.io/nudge"
)

// Marks that the plugin writes for ClusterExtensions. They outlive a release too.
const (
	// IntendedVersionAnnotation holds, as JSON, the range to restore on an extension that is pinned to a hop.
	IntendedVersionAnnotation = "kubectl-operator.github.io/intended-version"
	// InstallerLabel holds the name of the extension that an account, a role or a binding was generated for.
	InstallerLabel = "kubectl-operator.github.io/installer-for"
	// KeepCRDsFinalizer holds a deleted extension until it no longer owns its CRDs.
	KeepCRDsFinalizer = "kubectl-operator.github.io/keep-crds"
)

// OperatorName returns the name of a package's cluster-scoped Operator object.
func OperatorName(pkg, namespace string) string { return pkg + "." + namespace }

// ComponentLabel returns the label that OLM puts on an operator's objects.
func ComponentLabel(pkg, namespace string) string {
	const longest = 63
	name := OperatorName(pkg, namespace)
	return ComponentLabelPrefix + strings.TrimRight(name[:min(len(name), longest)], "._-")
}

// IsHeld reports whether an unfinished command left the Subscription on Manual.
func IsHeld(subscription *v1alpha1.Subscription) bool {
	return subscription.Annotations[IntendedApprovalAnnotation] != ""
}

// IntendedApproval returns the policy that the Subscription has when no command holds it.
func IntendedApproval(subscription *v1alpha1.Subscription) v1alpha1.Approval {
	if subscription.Annotations[IntendedApprovalAnnotation] == string(v1alpha1.ApprovalAutomatic) {
		return v1alpha1.ApprovalAutomatic
	}
	return subscription.GetInstallPlanApproval()
}
