package check

import (
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// MinKubeVersion checks that the cluster is new enough for a release.
func MinKubeVersion(csv *v1alpha1.ClusterServiceVersion, serverVersion string) []Finding {
	if csv.Spec.MinKubeVersion == "" {
		return nil
	}
	server, err := semver.ParseTolerant(serverVersion)
	if err != nil {
		return NotRun(fmt.Sprintf("the cluster's version, %q, does not parse", serverVersion), CodeMinKubeVersion)
	}
	server.Pre = nil // A vendor's suffix, as in 1.34.3-eks-1, marks no pre-release.
	finding := Finding{Code: CodeMinKubeVersion, Severity: Error, Object: refToCSV(csv)}
	switch needed, err := semver.ParseTolerant(csv.Spec.MinKubeVersion); {
	case err != nil:
		finding.Summary = fmt.Sprintf("%s has minKubeVersion %q, which OLM cannot parse", csv.Name, csv.Spec.MinKubeVersion)
		finding.Fix = advice.Do("Choose another version with --version, and tell the publisher.")
	case needed.GT(server):
		finding.Summary = fmt.Sprintf("%s needs Kubernetes %s or later (minKubeVersion), and the cluster runs %s", csv.Name, csv.Spec.MinKubeVersion, serverVersion)
		finding.Fix = advice.Do("Upgrade the cluster, or choose an older version with --version.")
	default:
		return nil
	}
	return []Finding{finding}
}

// NativeAPIsOf returns the APIs that a release expects the cluster to serve already.
func NativeAPIsOf(csv *v1alpha1.ClusterServiceVersion) []olm.API {
	apis := make([]olm.API, len(csv.Spec.NativeAPIs))
	for i, native := range csv.Spec.NativeAPIs {
		apis[i] = olm.API(native)
	}
	return apis
}

// NeededAPIsOf returns every API that a release expects someone else to provide.
func NeededAPIsOf(csv *v1alpha1.ClusterServiceVersion) []olm.API {
	apis := NativeAPIsOf(csv)
	for _, required := range csv.Spec.CustomResourceDefinitions.Required {
		apis = append(apis, olm.APIOf(required))
	}
	for _, requirement := range olm.TraitsOf(csv).Requires {
		if requirement.API != nil {
			apis = append(apis, *requirement.API)
		}
	}
	return apis
}

// NativeAPIs checks a release's nativeAPIs against those known to be absent.
func NativeAPIs(csv *v1alpha1.ClusterServiceVersion, absent []olm.API) []Finding {
	var missing []string
	for _, api := range NativeAPIsOf(csv) {
		if slices.Contains(absent, api) {
			missing = append(missing, describeAPI(api))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return []Finding{{
		Code: CodeNativeAPI, Severity: Error, Object: refToCSV(csv),
		Summary:  fmt.Sprintf("%s needs native APIs that the cluster does not serve", csv.Name),
		Evidence: missing,
		Fix:      advice.Do("Install what provides them first. OLM does not, and would hold the operator Pending until they appear."),
	}}
}

// Manifest is an object that a plan would apply.
type Manifest struct {
	API  olm.API
	Name string
}

// ManifestsOf returns the objects of a plan's steps that are sent at the API
// version they were written for.
func ManifestsOf(steps []*v1alpha1.Step) []Manifest {
	// OLM decodes these into its own types, whatever version they claim.
	converted := []string{
		"ClusterServiceVersion", "Subscription", "Secret", "ConfigMap", "Service", "ServiceAccount",
		"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "BundleSecret",
	}
	var manifests []Manifest
	for _, step := range steps {
		if resource := step.Resource; !step.Optional && !slices.Contains(converted, resource.Kind) {
			manifests = append(manifests, Manifest{API: olm.API{Group: resource.Group, Version: resource.Version, Kind: resource.Kind}, Name: resource.Name})
		}
	}
	return manifests
}

// ServedAPIs checks a release's manifests against the APIs known to be absent.
func ServedAPIs(csv string, manifests []Manifest, absent []olm.API) []Finding {
	var unserved []string
	for _, manifest := range manifests {
		if slices.Contains(absent, manifest.API) {
			unserved = append(unserved, fmt.Sprintf("%s is a %s", manifest.Name, describeAPI(manifest.API)))
		}
	}
	if len(unserved) == 0 {
		return nil
	}
	return []Finding{{
		Code: CodeServedAPI, Severity: Error, Object: kube.Ref{Kind: v1alpha1.ClusterServiceVersionKind, Name: csv},
		Summary:  fmt.Sprintf("%s has manifests for APIs that the cluster does not serve", csv),
		Evidence: Abridge(unserved),
		Fix:      advice.Do("Install what provides these APIs or, if Kubernetes has removed them, choose a newer version."),
	}}
}

func describeAPI(api olm.API) string { return api.Kind + " of " + api.GVK().GroupVersion().String() }
