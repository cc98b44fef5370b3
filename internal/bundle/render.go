package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// The kinds that OLM accepts as manifests of a bundle.
var (
	clusterKinds = []string{
		"CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding", "PriorityClass",
		"ConsoleYAMLSample", "ConsoleQuickStart", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin",
	}
	namespacedKinds = []string{
		"Service", "ServiceAccount", "Role", "RoleBinding", "Secret", "ConfigMap", "PodDisruptionBudget", "NetworkPolicy",
		"PrometheusRule", "ServiceMonitor", "PodMonitor", "VerticalPodAutoscaler",
	}
)

var (
	admission   = schema.GroupVersion{Group: "admissionregistration.k8s.io", Version: "v1"}
	certManager = schema.GroupVersion{Group: "cert-manager.io", Version: "v1"}
	// Certificate is what OLM v1 asks cert-manager for on behalf of a webhook.
	Certificate = certManager.WithKind("Certificate")
)

// IsSupported reports whether OLM accepts a manifest of this kind.
func (o Object) IsSupported() bool {
	return slices.Contains(clusterKinds, o.Kind.Kind) || slices.Contains(namespacedKinds, o.Kind.Kind)
}

// A rendering is what OLM v1 makes of a bundle, as far as permissions go.
type rendering struct {
	Objects []Object
	// Rules holds what the roles among them allow.
	Rules Rules
}

// render predicts the objects that OLM v1 applies for a bundle.
func (b *Bundle) render(scope olm.Scope) rendering {
	r := rendering{Rules: Rules{}}
	for _, object := range b.Shipped {
		if !slices.Contains(clusterKinds, object.Kind.Kind) {
			object.Namespace = scope.Namespace
		}
		r.Objects = append(r.Objects, object)
	}
	for _, role := range b.Roles {
		r.Rules.add(placeOf(role.Kind, scope), role.Rules...)
	}
	for _, deployment := range b.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		r.add(appsv1.SchemeGroupVersion.WithKind("Deployment"), scope.Namespace, deployment.Name)
	}
	r.addPermissions(b.CSV, scope)
	r.addWebhooks(b.CSV, scope)
	return r
}

// placeOf returns where the rules of a shipped role or binding hold.
func placeOf(kind string, scope olm.Scope) string {
	if slices.Contains(clusterKinds, kind) {
		return ClusterWide
	}
	return scope.Namespace
}

func (r *rendering) add(kind schema.GroupVersionKind, namespace, name string) {
	r.Objects = append(r.Objects, Object{Kind: kind, Namespace: namespace, Name: name})
}

func (r *rendering) addPermissions(csv *v1alpha1.ClusterServiceVersion, scope olm.Scope) {
	grant := func(kind, namespace string, permission v1alpha1.StrategyDeploymentPermissions) {
		account := cmp.Or(permission.ServiceAccountName, "default")
		name := suffixed(csv.Name+"-"+account, digest(permission))
		r.add(rbacv1.SchemeGroupVersion.WithKind(kind), namespace, name)
		r.add(rbacv1.SchemeGroupVersion.WithKind(kind+"Binding"), namespace, name)
		r.Rules.add(namespace, permission.Rules...)
		if account != "default" {
			r.add(corev1.SchemeGroupVersion.WithKind("ServiceAccount"), scope.Namespace, account)
		}
	}
	strategy := csv.Spec.InstallStrategy.StrategySpec
	for _, permission := range strategy.ClusterPermissions {
		grant("ClusterRole", ClusterWide, permission)
	}
	for _, permission := range strategy.Permissions {
		for _, target := range scope.Targets {
			grant("Role", target, permission)
		}
		if scope.All {
			permission.Rules = append(slices.Clip(permission.Rules), rule(schema.GroupResource{Resource: "namespaces"}, nil, "get", "list", "watch"))
			grant("ClusterRole", ClusterWide, permission)
		}
	}
}

// addWebhooks includes cert-manager's objects, of which OpenShift needs none.
func (r *rendering) addWebhooks(csv *v1alpha1.ClusterServiceVersion, scope olm.Scope) {
	for _, webhook := range csv.Spec.WebhookDefinitions {
		switch name := strings.TrimSuffix(webhook.GenerateName, "-"); webhook.Type {
		case v1alpha1.ValidatingAdmissionWebhook:
			r.add(admission.WithKind("ValidatingWebhookConfiguration"), ClusterWide, name)
		case v1alpha1.MutatingAdmissionWebhook:
			r.add(admission.WithKind("MutatingWebhookConfiguration"), ClusterWide, name)
		}
		service := suffixed(strings.ReplaceAll(webhook.DeploymentName, ".", "-"), "service")
		certificate := suffixed(service, "cert")
		r.add(corev1.SchemeGroupVersion.WithKind("Service"), scope.Namespace, service)
		r.add(Certificate, scope.Namespace, certificate)
		r.add(certManager.WithKind("Issuer"), scope.Namespace, suffixed(certificate, "selfsigned-issuer"))
	}
}

// suffixed and digest reproduce OLM v1's names, to which permissions are tied.
func suffixed(base, suffix string) string {
	const longest = 63
	if len(base)+len(suffix) > longest {
		base = base[:longest-len(suffix)-1]
	}
	return base + "-" + suffix
}

func digest(permission v1alpha1.StrategyDeploymentPermissions) string {
	encoded, _ := json.Marshal(permission)
	sum := sha256.Sum224(append(encoded, '\n'))
	return new(big.Int).SetBytes(sum[:]).Text(36)
}
