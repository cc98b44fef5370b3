package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// The checks in this file are of what OLM v1 would retry for ever.

// NoDependencies checks that a release declares none: OLM v1 refuses even those that are met.
func NoDependencies(traits olm.Traits) []Finding {
	var needs []string
	for _, requirement := range traits.Requires {
		if requirement.Label == "" {
			needs = append(needs, "needs "+requirement.String())
		}
	}
	if len(needs) == 0 {
		return nil
	}
	return []Finding{{Code: CodeDependencies, Severity: Error, Evidence: needs, Summary: traits.Name + " has dependencies, which OLM v1 does not support"}}
}

// ExtensionMode checks that a release can watch what an extension would have it watch.
// Only a configurable extension can watch less than all namespaces.
func ExtensionMode(csv *v1alpha1.ClusterServiceVersion, scope olm.Scope, configurable bool) []Finding {
	findings := InstallMode(csv, scope)
	if len(findings) == 0 {
		return nil
	}
	finding, supported := &findings[0], olm.SupportedModes(csv)
	finding.Evidence, finding.Fix = finding.Evidence[1:], advice.Fix{}
	switch {
	case !configurable:
		finding.Evidence = append(finding.Evidence, "this cluster's OLM v1 installs operators for all namespaces only")
	case slices.Contains(supported, v1alpha1.InstallModeTypeOwnNamespace):
		finding.Fix = advice.Do("To have it watch its own namespace, give --watch-namespace " + scope.Namespace)
	case slices.Contains(supported, v1alpha1.InstallModeTypeSingleNamespace):
		finding.Fix = advice.Do("Name one namespace other than its own with --watch-namespace.")
	case slices.Contains(supported, v1alpha1.InstallModeTypeAllNamespaces):
		finding.Fix = advice.Do("Leave out --watch-namespace.")
	}
	return findings
}

// Supported checks that a release uses only what OLM v1 can install.
// Webhooks need something on the cluster that issues their certificates.
func Supported(manifests *bundle.Bundle, certificates bool) []Finding {
	csv := manifests.CSV
	var reasons []string
	for _, service := range csv.Spec.APIServiceDefinitions.Owned {
		reasons = append(reasons, fmt.Sprintf("it owns the APIService %s.%s", service.Version, service.Group))
	}
	for _, object := range manifests.Shipped {
		if !object.IsSupported() {
			reasons = append(reasons, fmt.Sprintf("it ships %s %s, a kind that bundles may not have", object.Kind.Kind, object.Name))
		}
	}
	for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
		if len(manifests.Shipped) > 0 && !slices.ContainsFunc(manifests.Shipped, func(o bundle.Object) bool { return o.Name == owned.Name }) {
			reasons = append(reasons, fmt.Sprintf("it owns CRD %s without shipping it", owned.Name))
		}
	}
	for _, webhook := range csv.Spec.WebhookDefinitions {
		if !certificates {
			reasons = append(reasons, "it has webhooks, whose certificates need cert-manager or OpenShift's service CA")
		}
		if webhook.Type == v1alpha1.ConversionWebhook && len(olm.SupportedModes(csv)) > 1 {
			reasons = append(reasons, "it has a conversion webhook, and install modes other than AllNamespaces")
		}
		for _, rule := range webhook.Rules {
			if slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, ocv1.GroupVersion.Group) {
				reasons = append(reasons, fmt.Sprintf("its webhook %s would intercept OLM's own API", webhook.GenerateName))
			}
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	slices.Sort(reasons)
	return []Finding{{Code: CodeUnsupported, Severity: Error, Object: refToCSV(csv), Summary: "OLM v1 cannot install " + csv.Name, Evidence: slices.Compact(reasons)}}
}

// CRDOwner checks that an extension may take a CRD that exists: it must be its
// own, or left behind by one that is gone. extensions names those that exist.
func CRDOwner(crd metav1.Object, extension string, extensions []string) []Finding {
	finding := Finding{Code: CodeClash, Severity: Error, Object: kube.Ref{Kind: "CustomResourceDefinition", Name: crd.GetName()}}
	labels := crd.GetLabels()
	keys := slices.Sorted(maps.Keys(labels))
	v0 := slices.IndexFunc(keys, func(key string) bool { return strings.HasPrefix(key, olm.ComponentLabelPrefix) })
	switch owner := labels[olm.ExtensionNameLabel]; {
	case slices.Contains(extensions, owner) && owner == extension:
		return nil
	case slices.Contains(extensions, owner):
		finding.Summary = fmt.Sprintf("CRD %s belongs to extension %q", crd.GetName(), owner)
		finding.Fix = advice.Do("Upgrade that extension instead, or remove it and keep its data.", advice.Plugin("olmv1", "uninstall", owner, "--keep-crds"))
	case v0 >= 0:
		finding.Summary = fmt.Sprintf("CRD %s belongs to the OLM v0 operator %s", crd.GetName(), strings.TrimPrefix(keys[v0], olm.ComponentLabelPrefix))
		finding.Fix = advice.Do("OLM v1 does not take over from v0. Deleting the CRD would destroy its objects.", advice.Plugin("olmv0", "list", "-A"))
	case owner != "":
		return nil
	default:
		finding.Summary = fmt.Sprintf("CRD %s exists, and OLM v1 did not install it", crd.GetName())
		finding.Fix = advice.Do("Remove what installed it. Deleting the CRD destroys its objects, so see first whether it has any.", advice.Kubectl("get", crd.GetName(), "-A"))
	}
	return []Finding{finding}
}
