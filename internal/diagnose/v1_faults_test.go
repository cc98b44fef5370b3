package diagnose

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

const (
	resolved  = `error for resolved bundle "app.v2.0.0" with version "2.0.0": `
	notServed = `error walking catalogs: error getting package "app" from catalog "hub": catalog "hub" is not being served`
	noImage   = `error creating image source: reading manifest v2 in example.com/app: manifest unknown`
	upgrading = `error upgrading from currently installed version "1.0.0": `
)

// A v1Fault is one way to break the world, the only finding that it must yield, and how long a wait bears with it.
type v1Fault struct {
	headline, says string
	patience       time.Duration
	stage          func(*v1World)
}

func retrying(message string) func(*v1World) {
	return func(w *v1World) { w.progress(metav1.ConditionTrue, ocv1.ReasonRetrying, message) }
}

func terminal(reason, message string) func(*v1World) {
	return func(w *v1World) { w.progress(metav1.ConditionFalse, reason, message) }
}

func accountMissing(w *v1World) {
	retrying("installation cannot proceed due to missing ServiceAccount")(w)
	w.extension.Status.Install = nil
	w.report(ocv1.TypeInstalled, metav1.ConditionUnknown, ocv1.ReasonFailed,
		`service account "installer" not found in namespace "team": unable to authenticate with the Kubernetes cluster.`)
}

// The messages are those of operator-controller 1.5.1 and 1.11.0.
var extensionFaults = []v1Fault{
	{"error extension-ignored", "has not acted", 0, func(w *v1World) {
		retrying(`no bundles found for package "app"`)(w)
		w.extension.Generation++
	}},
	{"error cluster-catalog-failing", "manifest unknown", patienceBrief, func(w *v1World) {
		w.failCatalog(metav1.ConditionTrue, "source catalog content: "+noImage)
		retrying(notServed)(w)
	}},
	{"error cluster-catalog-failing", "credentials", patienceStartup, func(w *v1World) {
		w.failCatalog(metav1.ConditionTrue, "source catalog content: error creating image source: pinging container registry example.com: i/o timeout")
		retrying(notServed)(w)
	}},
	{"error cluster-catalog-failing", "file-based catalog", patienceFinal, func(w *v1World) {
		w.failCatalog(metav1.ConditionFalse, `source catalog content: error applying image: terminal error: catalog image is missing the required label "operators.operatorframework.io.index.configs.v1"`)
		retrying(notServed)(w)
	}},
	{"error cluster-catalog-loading", "has not loaded catalog hub", 0, func(w *v1World) {
		w.catalog.Status = ocv1.ClusterCatalogStatus{}
		retrying(notServed)(w)
	}},
	{"error extension-catalog-unusable", "reaches catalogd", patienceStartup,
		retrying(`error walking catalogs: error getting package "app" from catalog "hub": cache for catalog "hub" not found`)},
	{"error extension-catalog-unusable", "--catalog-selector 'tier=gold,olm.operatorframework.io/metadata.name!=hub'", 0, func(w *v1World) {
		w.V1.Catalogs, w.extension.Spec.Source.Catalog.Selector = nil, &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}}
		retrying(notServed)(w)
	}},
	{"error extension-no-match", "--package app --list-versions", patienceBrief, retrying(`no bundles found for package "app" matching version "9.x" in channels [fast]`)},
	{"error extension-no-successor", "olmv1 upgrade app --version 3.0.0", patienceBrief, func(w *v1World) {
		w.extension.Spec.Source.Catalog.Version = "3.0.0"
		retrying(upgrading + `no bundles found for package "app" matching version "3.0.0"`)(w)
	}},
	{"error extension-no-successor", "app.v1.0.0, at which extension app is pinned, is not on offer", patienceBrief, func(w *v1World) {
		w.extension.Spec.Source.Catalog.Version = "1.0.0"
		retrying(upgrading + `no bundles found for package "app" matching version "1.0.0"`)(w)
	}},
	{"error extension-no-successor", "there is no ClusterCatalog", patienceBrief, func(w *v1World) {
		w.V1.Catalogs = nil
		retrying(upgrading + `no bundles found for package "app"`)(w)
	}},
	{"error extension-no-successor", "--list-versions", patienceBrief, retrying(upgrading + `no bundles found for package "app"`)},
	{"error extension-catalogs-tie", "metadata.name=mirror", patienceBrief, retrying(upgrading + `found bundles for package "app" in multiple catalogs with the same priority [hub mirror]`)},
	{"error extension-has-dependencies", "OLM v0", patienceBrief,
		retrying(`validating bundle "app.v2.0.0": bundle "app.v2.0.0" has a dependency declared via property "olm.package.required" which is currently not supported`)},
	{"error extension-pull-failed", "app.v1.0.0 is installed", patienceBrief, retrying(resolved + noImage)},
	{"error extension-pull-failed", "invalid reference", patienceFinal,
		terminal(ocv1.ReasonBlocked, resolved+`terminal error: error parsing image reference "A": invalid reference format`)},
	{"error extension-mode-unsupported", "--watch-namespace", patienceBrief, retrying(resolved + "unsupported bundle: bundle does not support AllNamespaces install mode")},
	{"error extension-mode-unsupported", "OwnNamespace", patienceBrief, retrying(resolved +
		"error rendering bundle: invalid option(s): invalid target namespaces []: supported install modes [OwnNamespace] do not support targeting all namespaces")},
	{"error extension-feature-unsupported", "1.6 or later", patienceBrief, retrying(resolved + "unsupported bundle: webhookDefinitions are not supported")},
	{"error extension-feature-unsupported", "APIServices need", patienceBrief, retrying(resolved + "unsupported bundle: apiServiceDefintions are not supported")},
	{"error extension-bundle-invalid", "Kind: Job", patienceBrief, retrying(resolved + "error rendering bundle: bundle contains unsupported resource: Name: setup, Kind: Job")},
	{"error extension-config-invalid", "--config-file", patienceFinal,
		terminal(ocv1.ReasonInvalidConfiguration, resolved+`invalid ClusterExtension configuration: invalid configuration: required field "watchNamespace" is missing`)},
	{"error extension-namespace-missing", "create namespace elsewhere", patienceBrief, retrying(resolved + `failed to create resource: namespaces "elsewhere" not found`)},
	{"error extension-account-missing", "annotate clusterextension app", patienceBrief, accountMissing},
	{"error extension-account-missing", "update extension app --version 1.0.0", patienceBrief, func(w *v1World) {
		accountMissing(w)
		w.extension.Spec.Source.Catalog.Version, w.extension.Spec.ServiceAccount.Name = "1.0.0", "app-installer" //nolint:staticcheck // Required up to 1.10.
	}},
	{"error extension-forbidden", `Namespace:"" APIGroups:[] Resources:[services] Verbs:[list,watch]`, patienceBrief, retrying(resolved +
		"pre-authorization failed: service account requires the following permissions to manage cluster extension:\n  Namespace:\"\" APIGroups:[] Resources:[services] Verbs:[list,watch]")},
	{"error extension-forbidden", "Grant what", patienceBrief, retrying(resolved +
		`clusterroles.rbac.authorization.k8s.io "app" is forbidden: user "system:serviceaccount:team:installer" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held`)},
	{"error extension-crd-unsafe", "--crd-upgrade-safety-enforcement None", patienceBrief,
		retrying(resolved + `validating upgrade for CRD "widgets.app.io": v1: ^.spec.size: unhandled: unhandled changes found (Format "" -> "email")`)},
	{"error extension-owner-conflict", "get customresourcedefinition widgets.app.io --show-labels", patienceBrief,
		retrying(resolved + "CustomResourceDefinition 'widgets.app.io' already exists in namespace '' and cannot be managed by operator-controller")},
	{"error extension-owner-conflict", "phase 2", patienceBrief, retrying("revision object collisions in phase 2\nObject ConfigMap.v1 team/settings")},
	{"error extension-failing", "exceeded quota", patienceStartup, retrying(resolved + `services "app" is forbidden: exceeded quota: small`)},
	{"error extension-failing", "something new", patienceFinal, terminal("Novel", "something new")},
	{"warning operator-scaled-to-zero", "--replicas=1", 0, func(w *v1World) {
		w.deployment.Spec.Replicas, w.deployment.Status.AvailableReplicas, w.Pods = new(int32(0)), 0, nil
	}},
	{"error operator-pods-refused", "violates PodSecurity", patienceRetry, func(w *v1World) {
		w.Pods, w.deployment.Status = nil, appsv1.DeploymentStatus{Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: "violates PodSecurity"},
		}}
	}},
	{"error operator-pod-stuck", "CrashLoopBackOff", patienceStartup, func(w *v1World) {
		w.deployment.Status.AvailableReplicas = 0
		stuck(w.pod, "CrashLoopBackOff")
		w.progress(metav1.ConditionTrue, ocv1.ReasonRollingOut, "Revision 2.0.0 is rolling out.")
	}},
	{"error operator-pod-unready", "not ready", 0, func(w *v1World) { w.deployment.Status.AvailableReplicas, w.pod.Status.Conditions = 0, nil }},
	{"error extension-not-running", "no available pod", 0, func(w *v1World) { w.deployment.Status.AvailableReplicas, w.Pods = 0, nil }},
	{"error extension-rollout-stalled", "is not Established", 0, func(w *v1World) {
		w.progress(metav1.ConditionTrue, rolloutInProgress, "Revision 2.0.0 is rolling out.")
		w.extension.Status.ActiveRevisions = []ocv1.RevisionStatus{{Name: "app-2", Conditions: []metav1.Condition{{
			Type: ocv1.ClusterObjectSetTypeAvailable, Status: metav1.ConditionFalse, Reason: ocv1.ClusterObjectSetReasonProbeFailure, Message: "widgets.app.io is not Established",
		}}}}
	}},
	{"error extension-rollout-stalled", "10 minute", patienceFinal, terminal(ocv1.ReasonProgressDeadlineExceeded, "Revision has not rolled out for 10 minute(s).")},
	{"error extension-terminating", "uninstall app --keep-crds", 0, func(w *v1World) {
		w.extension.DeletionTimestamp, w.extension.Finalizers = &yesterday, []string{olm.KeepCRDsFinalizer}
	}},
	{"error extension-terminating", "cleanup-unpack-cache", 0, func(w *v1World) {
		retrying(notServed)(w)
		w.extension.DeletionTimestamp, w.extension.Finalizers = &yesterday, []string{"olm.operatorframework.io/cleanup-unpack-cache"}
	}},
}

func v1Entries(faults []v1Fault) []TableEntry {
	return mapped(faults, func(staged v1Fault) TableEntry { return Entry(staged.headline+": "+staged.says, staged) })
}
