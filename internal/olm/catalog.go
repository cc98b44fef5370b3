package olm

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"
)

const (
	// ClusterCatalogKind has no constant in OLM v1's API.
	ClusterCatalogKind = "ClusterCatalog"
	// Connected is the ConnectionState of a CatalogSource that OLM v0 can read.
	Connected = "READY"
)

// ConnectionState returns what OLM v0 last saw of its connection to a catalog.
func ConnectionState(source *v1alpha1.CatalogSource) string {
	if state := source.Status.GRPCConnectionState; state != nil && state.LastObservedState != "" {
		return state.LastObservedState
	}
	return "UNKNOWN"
}

// IsServing reports whether catalogd has content for a catalog, even if a later pull has failed.
func IsServing(catalog *ocv1.ClusterCatalog) bool {
	return meta.IsStatusConditionTrue(catalog.Status.Conditions, ocv1.TypeServing) && catalog.Status.ResolvedSource != nil && catalog.Status.URLs != nil
}

// IsEnabled reports whether OLM v1 takes a catalog into account.
func IsEnabled(catalog *ocv1.ClusterCatalog) bool {
	return catalog.Spec.AvailabilityMode != ocv1.AvailabilityModeUnavailable
}
