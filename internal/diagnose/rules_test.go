package diagnose

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

const (
	echo     = "constraints not satisfiable: clusterserviceversion app.v0 exists and is not referenced by a subscription, @existing/team//app.v0 and hub/olm/stable/app.v1 originate from package app"
	orphaned = "constraints not satisfiable: @existing/team//app.v1 and hub/olm/stable/app.v1 originate from package app, clusterserviceversion app.v1 exists and is not referenced by a subscription"
)

// A fault is one way to break the world, and the only finding that it must yield.
type fault struct {
	headline, says string
	stage          func(*world)
}

var faults = []fault{
	{"error olm-absent", "not installed", func(w *world) { *w.Snapshot = Snapshot{Taken: noon, OLM: Platform{Absent: true}} }},
	{"error olm-absent", "olmv1 debug", func(w *world) { *w.Snapshot = Snapshot{Taken: noon, OLM: Platform{Absent: true, HasV1: true}} }},
	{"error olm-down", "scaled to zero", func(w *world) {
		w.OLM.Deployments[0].Spec.Replicas, w.OLM.Deployments[0].Status.AvailableReplicas = new(int32(0)), 0
		w.subscribe("new").Status.LastUpdated = metav1.Time{}
	}},
	{"error olm-down", "CrashLoopBackOff", func(w *world) {
		w.OLM.Deployments[1].Status.AvailableReplicas, w.OLM.Pods = 0, []*corev1.Pod{stuck(podOf(w.OLM.Deployments[1]), "CrashLoopBackOff")}
	}},
	{"warning package-server-down", "no endpoints", func(w *world) { w.DeadAPIServices = []APIService{{Name: packageAPI, Message: "no endpoints"}} }},
	{"error package-server-down", "cannot be listed", func(w *world) { w.Name, w.DeadAPIServices = "", []APIService{{Name: packageAPI}} }},

	{"error operator-group-missing", "debug --fix -n team", func(w *world) {
		w.Groups = nil
		w.fail(v1alpha1.CSVReasonNoOperatorGroup, "")
	}},
	{"error operator-group-multiple", "delete operatorgroup late -n team", func(w *world) { w.addGroup("late").CreationTimestamp = justNow }},
	{"error operator-group-multiple", "2 OperatorGroups", func(w *world) {
		w.addGroup("late")
		w.unresolved("expected 1 OperatorGroup in the namespace, found 2")
	}},
	{"error operator-group-account-missing", "create serviceaccount installer", func(w *world) {
		w.group.Spec.ServiceAccountName = "installer"
		w.group.Status.Conditions = []metav1.Condition{{Type: operatorsv1.OperatorGroupServiceAccountCondition, Status: metav1.ConditionTrue}}
	}},
	{"error operator-group-selects-nothing", "a=b", func(w *world) {
		w.group.Spec = operatorsv1.OperatorGroupSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"a": "b"}}}
		w.fail(v1alpha1.CSVReasonNoTargetNamespaces, "")
	}},
	{"error install-mode-unsupported", "OwnNamespace", func(w *world) { w.fail(v1alpha1.CSVReasonUnsupportedOperatorGroup, "") }},
	{"error operator-groups-overlap", "other/global (AllNamespaces) provides Widget.v1.app.io", func(w *world) {
		w.fail(v1alpha1.CSVReasonInterOperatorGroupOwnerConflict, "")
		w.OtherGroups = []*operatorsv1.OperatorGroup{{ObjectMeta: metav1.ObjectMeta{
			Namespace: "other", Name: "global", Annotations: map[string]string{operatorsv1.OperatorGroupProvidedAPIsAnnotationKey: "A.v1.b,Widget.v1.app.io"},
		}}}
	}},
	{"error operator-group-static", "staticProvidedAPIs", func(w *world) { w.fail(v1alpha1.CSVReasonCannotModifyStaticOperatorGroupProvidedAPIs, "") }},

	{"error catalog-missing", `"source":"hub"`, func(w *world) { w.sub.Spec.CatalogSource = "gone" }},
	{"error catalog-missing", "cannot see", func(w *world) { w.sub.Spec.CatalogSourceNamespace = "other" }},
	{"error catalog-missing", "excludes them", func(w *world) { w.group.Annotations = map[string]string{olm.ExcludeGlobalAnnotation: "true"} }},
	{"error catalog-missing", "empty", func(w *world) {
		w.unresolved("no operators found from catalog hub in namespace olm referenced by subscription app")
	}},
	{"error catalog-invalid", "no such map", func(w *world) {
		w.Catalogs[0].State, w.Catalogs[0].Reason, w.Catalogs[0].Message = "", v1alpha1.CatalogSourceConfigMapError, "no such map"
	}},
	{"warning catalog-invalid", "olm/hub", func(w *world) { w.Catalogs[0].Reason = v1alpha1.CatalogSourceIntervalInvalidError }},
	{"error catalog-pod-refused", "securityContextConfig", func(w *world) {
		w.Catalogs[0].State, w.Catalogs[0].Reason, w.Catalogs[0].Message = "", v1alpha1.CatalogSourceRegistryServerError, "pod is forbidden: violates PodSecurity"
	}},
	{"error catalog-pod-stuck", "ErrImagePull", func(w *world) {
		w.Catalogs[0].State = "TRANSIENT_FAILURE"
		stuck(w.catalogPod(justNow), "ErrImagePull")
		w.unresolved("error using catalogsource olm/hub: failed to list bundles")
	}},
	{"warning catalog-pod-stuck", "ErrImagePull", func(w *world) {
		w.catalogPod(yesterday).Status.Conditions = readyCondition
		stuck(w.catalogPod(justNow), "ErrImagePull")
	}},
	{"error catalog-unreachable", "TRANSIENT_FAILURE", func(w *world) { w.Catalogs[0].State = "TRANSIENT_FAILURE" }},
	{"error catalog-deleted", "rollout restart deployment catalog-operator -n olm", func(w *world) {
		w.unresolved("failed to populate resolver cache from source old/olm: no such host")
	}},
	{"error catalog-blocks-resolution", "message too large", func(w *world) { w.unresolved("error using catalogsource olm/hub: message too large") }},

	{"error dependency-annotation-dangling", "olm.generated-by-", func(w *world) { w.subscribe("dep").Annotations = map[string]string{olm.GeneratedByAnnotation: "gone"} }},
	{"error subscription-bound-to-copy", `"home"`, func(w *world) { w.CSVs, w.Copies = nil, []Copy{{Namespace: "team", Name: "app.v1", From: "home"}} }},
	{"error subscription-duplicate", "delete subscriptions.operators.coreos.com twin", func(w *world) {
		w.subscribe("app").Name = "twin"
		w.unresolved("a and b originate from package app")
	}},
	{"warning subscription-duplicate", "2 Subscriptions", func(w *world) { w.subscribe("app").Name = "twin" }},
	{"error package-not-found", "did you mean app?", func(w *world) {
		w.subscribe("apq")
		w.unresolved("no operators found in package apq in the catalog referenced by subscription apq, subscription apq exists")
	}},
	{"error channel-not-found", "app.v1 is in: stable", func(w *world) {
		w.sub.Spec.Channel = "old"
		w.unresolved("subscription app exists, no operators found in channel old of package app in the catalog referenced by subscription app")
	}},
	{"error starting-csv-not-found", "the channel has: app.v1", func(w *world) {
		w.sub.Spec.StartingCSV = "1.0"
		w.unresolved("no operators found with name 1.0 in channel stable of package app in the catalog referenced by subscription app")
	}},
	{"error csv-orphaned", "debug --fix", func(w *world) {
		w.sub.Status = v1alpha1.SubscriptionStatus{}
		w.unresolved(orphaned)
	}},
	{"error csv-orphaned", "uninstall app", func(w *world) {
		w.Subscriptions = nil
		w.subscribe("rival")
		w.unresolved("clusterserviceversion app.v1 exists and is not referenced by a subscription, a and b provide Widget (app.io/v1)")
	}},
	{"error provider-conflict", "Widget (app.io/v1), and", func(w *world) { w.unresolved("a and b provide Widget (app.io/v1), subscription a exists") }},
	{"error bundle-barred", "installing app.v2", func(w *world) { w.unresolved("bundle hub/olm/stable/app.v2 is deprecated") }},
	{"error dependency-unavailable", "kind: Gadget, and", func(w *world) {
		w.unresolved("bundle app.v2 requires an operator providing an API with group: a.io, version: v1, kind: Gadget, subscription app exists")
	}},
	{"error channel-broken", `channel "stable" of package app`, func(w *world) {
		w.unresolved(`a unique replacement chain within a channel is required to determine the relative order between channel entries, but 2 replacement chains were found in channel "stable" of package "app": a, b`)
	}},
	{"error channel-broken", `channel "fast"`, func(w *world) {
		w.unresolved(`a cycle exists in the chain of replacement beginning with "app.v1" in channel "fast" of package "app"`)
	}},
	{"error resolution-failed", "something new", func(w *world) { w.unresolved("something new") }},
	{"warning resolution-stalled", "debug app --fix", func(w *world) {
		w.release()
		w.unresolved(echo)
	}},
	{"error subscription-ignored", "already exists", func(w *world) { w.subscribe("new") }},

	{"error unpack-pod-refused", "exceeded quota", func(w *world) {
		w.subscribe("new")
		w.condition(v1alpha1.SubscriptionBundleUnpacking, "")
		w.Refusals = map[types.UID]string{w.unpack("new").UID: "exceeded quota"}
	}},
	{"error unpack-pod-stuck", "new-bundle", func(w *world) {
		w.subscribe("new")
		w.condition(v1alpha1.SubscriptionBundleUnpacking, "")
		w.stickUnpack("foreign")
		w.stickUnpack("new")
	}},
	{"error unpack-pod-stuck", "cannot be pulled", func(w *world) {
		w.subscribe("new")
		w.condition(v1alpha1.SubscriptionBundleUnpacking, "Bundle image pull failed.")
	}},
	{"error unpack-failed", "DeadlineExceeded", func(w *world) {
		w.release()
		w.condition(v1alpha1.SubscriptionBundleUnpackFailed, "")
		w.unpack("app").Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: "DeadlineExceeded"}}
	}},
	{"error unpack-failed", "already exists", func(w *world) { w.condition(v1alpha1.SubscriptionBundleUnpackFailed, `jobs.batch "x" already exists`) }},

	{"error csv-missing", "debug app --fix", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "")
		w.CSVs = nil
	}},
	{"error csv-missing", "app.v2 has been deleted", func(w *world) {
		w.rollOut(v1alpha1.CSVPhasePending, "")
		w.CSVs = w.CSVs[:1]
	}},
	{"error csv-missing", "no longer has that version", func(w *world) { w.CSVs, w.Offers[0].Channels[0].Entries = nil, []string{"app.v2"} }},
	{"error install-plan-missing", "install-2", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "")
		w.InstallPlans = nil
	}},
	{"error install-plan-abandoned", "annotate installplan install-2", func(w *world) {
		abandoned := w.planUpgrade(v1alpha1.InstallPlanPhaseInstalling, "")
		w.group.Status.Namespaces, abandoned.Status.StartTime = []string{"team"}, nil
		abandoned.Status.Conditions = []v1alpha1.InstallPlanCondition{
			{Type: v1alpha1.InstallPlanInstalled, Reason: v1alpha1.InstallPlanReasonInstallCheckFailed, LastUpdateTime: &yesterday},
		}
	}},
	{"error crd-stored-version-dropped", "storedVersions", func(w *world) { w.planUpgrade(v1alpha1.InstallPlanPhaseFailed, "risk of data loss updating widgets") }},
	{"error crd-conversion-failed", "webhook", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseFailed, "error validating existing CRs against new CRD's schema: conversion webhook for a.io/v1, Kind=Widget failed")
	}},
	{"error crd-schema-rejects-objects", "team/big", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseInstalling, "team/big: updated validation is too restrictive")
	}},
	{"error manifest-api-not-served", "app.v2", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseFailed, "api-server resource not found installing X")
	}},
	{"error install-plan-forbidden", "roles", func(w *world) { w.planUpgrade(v1alpha1.InstallPlanPhaseInstalling, "roles is forbidden") }},
	{"error install-plan-failed", "debug app --fix", func(w *world) { w.planUpgrade(v1alpha1.InstallPlanPhaseFailed, "the object has been modified") }},
	{"error install-plan-failed", "cannot be retried", func(w *world) {
		failed := w.planUpgrade(v1alpha1.InstallPlanPhaseFailed, "the object has been modified")
		w.install("db")
		failed.Status.Plan = append(failed.Status.Plan, stepFor("db", "db.v0", ""))
	}},
	{"error install-plan-stale", "not in channel stable", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "")
		w.Offers[0].Channels[0].Entries = []string{"app.v1"}
	}},
	{"error install-plan-stale", "Automatic by now", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "")
		w.sub.Spec.InstallPlanApproval = v1alpha1.ApprovalAutomatic
	}},
	{"warning install-plan-stale", "has been installed since", func(w *world) {
		w.InstallPlans = []*v1alpha1.InstallPlan{{ObjectMeta: named("old"), Status: v1alpha1.InstallPlanStatus{
			Phase: v1alpha1.InstallPlanPhaseRequiresApproval, Plan: []*v1alpha1.Step{stepFor("app", "app.v0", "")},
		}}}
	}},
	{"warning approval-inherited", "policy of: db", func(w *world) {
		w.install("db")
		w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "")
		w.sub.Spec.InstallPlanApproval = v1alpha1.ApprovalAutomatic
	}},
	{"error approval-needed", "approve app -n team", func(w *world) {
		w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "")
		w.CSVs, w.sub.Status.InstalledCSV = nil, ""
	}},
	{"info approval-needed", "stays at", func(w *world) { w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "") }},

	{"error bundle-invalid", "repeated name", func(w *world) { w.fail(v1alpha1.CSVReasonInvalidWebhookDescription, "repeated name") }},
	{"error owner-conflict", "twin.v1 owns: Widget.v1.app.io", func(w *world) {
		w.fail(v1alpha1.CSVReasonOwnerConflict, "")
		_, twin := w.install("twin")
		twin.Spec = w.csv.Spec
	}},
	{"error upgrade-vetoed", "overrides", func(w *world) {
		w.rollOut(v1alpha1.CSVPhasePending, v1alpha1.CSVReasonOperatorConditionNotUpgradeable)
		w.Conditions = []*operatorsv2.OperatorCondition{{ObjectMeta: named("app.v1"), Spec: operatorsv2.OperatorConditionSpec{
			Conditions: []metav1.Condition{{Type: operatorsv2.Upgradeable, Status: metav1.ConditionFalse}},
		}}}
	}},
	{"error requirements-unmet", "Upgrade the cluster", func(w *world) {
		w.lack(v1alpha1.RequirementStatus{Kind: v1alpha1.ClusterServiceVersionKind, Name: "app.v1", Message: "minKubeVersion (9.0.0) > server version"})
	}},
	{"error requirements-unmet", "sa lacks the cluster rule:{}", func(w *world) {
		w.lack(v1alpha1.RequirementStatus{Kind: "ServiceAccount", Name: "sa", Dependents: []v1alpha1.DependentStatus{{Message: "cluster rule:{}"}}})
	}},
	{"error requirements-unmet", "Delete the stale CSV", func(w *world) {
		w.lack(v1alpha1.RequirementStatus{Kind: "ServiceAccount", Name: "sa", Message: "Service account is owned by another ClusterServiceVersion"})
	}},
	{"error requirements-unmet", "to the same version", func(w *world) {
		w.lack(v1alpha1.RequirementStatus{Kind: "CustomResourceDefinition", Name: "a.b", Message: "CRD installed alongside other CSV(s): app.v0"})
	}},
	{"error deployment-selector-changed", "new: app=new", func(w *world) {
		// Between two retries, the phase is not Failed.
		w.rollOut(v1alpha1.CSVPhasePending, v1alpha1.CSVReasonNeedsReinstall)
		failed := v1alpha1.ClusterServiceVersionCondition{Phase: v1alpha1.CSVPhaseFailed, Reason: v1alpha1.CSVReasonComponentFailed}
		w.csv.Status.Conditions, w.csv.Status.LastTransitionTime = []v1alpha1.ClusterServiceVersionCondition{failed, {}, failed, {}}, &justNow
		w.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs = []v1alpha1.StrategyDeploymentSpec{{
			Name: "manager", Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "new"}}},
		}}
	}},
	{"warning operator-scaled-to-zero", "--replicas=1", func(w *world) { w.deployment.Spec.Replicas, w.Pods = new(int32(0)), nil }},
	{"error operator-pods-refused", "exceeded quota", func(w *world) {
		w.deployment.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: "exceeded quota"}}
	}},
	{"error operator-pod-stuck", "out of memory", func(w *world) {
		w.fail(v1alpha1.CSVReasonInstallCheckFailed, "install timeout")
		stuck(w.pod, "CrashLoopBackOff").Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "OOMKilled"}
	}},
	{"error operator-pod-unready", "Running, not ready", func(w *world) { w.pod.Status.Conditions = nil }},
	{"error api-service-failed", "v1.metrics.io of app.v1", func(w *world) {
		w.csv.Spec.APIServiceDefinitions.Owned = []v1alpha1.APIServiceDescription{{Group: "metrics.io", Version: "v1"}}
		w.DeadAPIServices = []APIService{{Name: "v1.metrics.io"}}
	}},
	{"error api-service-failed", "certificate", func(w *world) {
		w.csv.Status.Phase, w.csv.Status.Reason = v1alpha1.CSVPhasePending, v1alpha1.CSVReasonNeedsCertRotation
	}},
	{"error csv-failed", "Novel", func(w *world) { w.fail("Novel", "") }},
	{"error rollout-incomplete", "app.v2 has yet to replace app.v1", func(w *world) { w.rollOut(v1alpha1.CSVPhasePending, v1alpha1.CSVReasonRequirementsUnknown) }},

	{"error csv-terminating", "csv-cleanup", func(w *world) {
		w.csv.DeletionTimestamp, w.csv.Finalizers = &yesterday, []string{"operators.coreos.com/csv-cleanup"}
	}},
	{"error namespace-blocked-by-api", "v1.dead.io", func(w *world) {
		w.Groups, w.DeadAPIServices = nil, []APIService{{Name: "v1.dead.io"}}
		w.terminate(corev1.NamespaceDeletionDiscoveryFailure, "")
	}},
	{"error finalizer-pending", "a.io/drain", func(w *world) { w.terminate(corev1.NamespaceFinalizersRemaining, "a.io/drain in 1 resource") }},
	{"error finalizer-pending", "it belongs to app", func(w *world) {
		w.TerminatingCRDs = []*metav1.ObjectMeta{{Name: "widgets.app.io", DeletionTimestamp: &yesterday, Labels: map[string]string{olm.ComponentLabel("app", "team"): ""}}}
	}},
	{"info operator-leftovers", "Service team/left", func(w *world) {
		w.Leftovers = []Leftover{{Package: "gone", Namespace: "team", Components: []kube.Ref{{Kind: "Service", Namespace: "team", Name: "left"}}}}
	}},

	{"warning no-upgrade-path", "db.v1 depends on it", func(w *world) {
		w.release()
		_, db := w.install("db")
		db.Annotations[olm.PropertiesAnnotation] = propertiesOf("db", `{"type":"olm.package.required","value":{"packageName":"app","versionRange":"<2.0.0"}}`)
	}},
	{"warning csv-unsubscribed", "no upgrades", func(w *world) { w.Subscriptions = nil }},
	{"warning cluster-upgrade-blocked", "past 4.16", limitOpenShift("4.16")},
	{"warning cluster-upgrade-blocked", "invalid", limitOpenShift(`"soon"`)},
	{"warning cluster-upgrade-blocked", "repeated", limitOpenShift("4.20", "4.21")},
	{"warning deprecated", "use next", func(w *world) { w.condition(v1alpha1.SubscriptionChannelDeprecated, "use next") }},
}

func limitOpenShift(values ...string) func(*world) {
	return func(w *world) {
		w.OLM.OpenShift = "4.16.3"
		w.csv.Annotations[olm.PropertiesAnnotation] = propertiesOf("app", mapped(values, func(value string) string {
			return `{"type":"olm.maxOpenShiftVersion","value":` + value + `}`
		})...)
	}
}

var _ = Describe("Rules", func() {
	DescribeTable("find the root cause, and nothing else",
		func(staged fault) {
			w := newWorld()
			staged.stage(w)
			report := w.examine()
			Expect(headlines(report)).To(Equal([]string{staged.headline}))
			finding := report.Findings[0]
			Expect(wordsOf(finding)).To(ContainElement(ContainSubstring(staged.says)))
			Expect(finding.Object.Name).NotTo(BeEmpty())
			Expect(finding.Fix.Text).NotTo(BeEmpty())
			Expect(report.Faulty()).To(Equal(finding.Severity == check.Error))
			Expect(finding.Repair == nil || finding.Repair.Action != "").To(BeTrue(), "the rule declares its repair")
		},
		mapped(faults, func(staged fault) TableEntry { return Entry(staged.headline+": "+staged.says, staged) }),
	)

	It("each have a case above, a code of their own, and a place before their consequences", func() {
		expectCoveredAndOrdered(Rules(), mapped(faults, func(f fault) string { return f.headline }))
	})

	DescribeTable("raise no false alarm",
		func(stage func(*world)) {
			w := newWorld()
			stage(w)
			Expect(headlines(w.examine())).NotTo(ContainElement(Not(HavePrefix("info "))))
		},
		Entry("for a running operator", func(*world) {}),
		Entry("for a pin", func(w *world) { w.planUpgrade(v1alpha1.InstallPlanPhaseRequiresApproval, "") }),
		Entry("for an upgrade in progress", func(w *world) {
			w.rollOut(v1alpha1.CSVPhaseInstalling, v1alpha1.CSVReasonWaiting)
			w.csv.Status.LastTransitionTime, w.pod.CreationTimestamp, w.pod.Status.Conditions = &justNow, justNow, nil
			w.unresolved(orphaned)
		}),
		Entry("for the flicker after an upgrade", func(w *world) {
			w.fail(v1alpha1.CSVReasonRequirementsNotMet, "")
			w.csv.Status.LastTransitionTime = &justNow
		}),
		Entry("for the echo of an upgrade that reached the head", func(w *world) { w.unresolved(echo) }),
		Entry("for lingering BundleUnpacking beside another namespace's stuck pod", func(w *world) {
			w.condition(v1alpha1.SubscriptionBundleUnpacking, "")
			w.stickUnpack("foreign")
		}),
		Entry("for the stuck pod of a Job that is gone", func(w *world) {
			w.subscribe("new").CreationTimestamp = justNow
			w.condition(v1alpha1.SubscriptionBundleUnpacking, "")
			w.stickUnpack("new")
			w.UnpackPods[0].OwnerReferences = nil
		}),
		Entry("for a misspelled channel that has been corrected", func(w *world) {
			w.unresolved("constraints not satisfiable: no operators found in channel stabel of package app in the catalog referenced by subscription app, subscription app exists")
		}),
		Entry("at the head of another channel, when the Subscription names none", func(w *world) {
			w.sub.Spec.Channel = ""
			w.Offers[0].Channels = []Channel{{Name: "stable", Head: "app.v0", Entries: []string{"app.v0"}}, {Name: "fast", Head: "app.v1", Entries: []string{"app.v1"}}}
		}),
		Entry("for a pruned plan", func(w *world) { w.sub.Status.InstallPlanRef = &corev1.ObjectReference{Name: "pruned"} }),
		Entry("for a new Subscription", func(w *world) { w.subscribe("new").CreationTimestamp = justNow }),
		Entry("for a catalog that is loading", func(w *world) {
			w.Catalogs[0].State = "CONNECTING"
			w.catalogPod(justNow)
			w.unresolved("error using catalogsource olm/hub: connection refused")
		}),
		Entry("for a broken catalog that the namespace cannot see", func(w *world) { w.Catalogs = append(w.Catalogs, Catalog{Namespace: "other", Name: "down"}) }),
		Entry("for a CSV that was applied by hand", func(w *world) { w.Subscriptions, w.csv.Annotations = nil, nil }),
		Entry("for an evicted pod", func(w *world) { w.pod.Status = corev1.PodStatus{Phase: corev1.PodFailed} }),
		Entry("for an OpenShift limit that lies ahead", limitOpenShift(`"4.17"`)),
	)
})

func expectCoveredAndOrdered(rules []Rule, cases []string) {
	GinkgoHelper()
	var earlier []check.Code
	for _, rule := range rules {
		Expect(cases).To(ContainElement(HaveSuffix(" " + string(rule.Code))))
		Expect(rule.Meaning).NotTo(BeEmpty())
		Expect(earlier).NotTo(ContainElement(BeElementOf(append(slices.Clone(rule.Causes), rule.Code))), "before %s", rule.Code)
		earlier = append(earlier, rule.Code)
	}
}

func wordsOf(finding Finding) []string {
	return slices.Concat([]string{finding.Summary, finding.Fix.Text}, finding.Evidence, finding.Fix.Commands)
}
