package diagnose

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// A snapshot leaves the cluster, so each function here copies the fields that
// rules read. What is not named, a new field included, stays behind.

var (
	keptLabels      = []string{olm.OwnerLabel, olm.ExtensionNameLabel, olm.CatalogPodLabel, olm.UnpackLabel, appsv1.DefaultDeploymentUniqueLabelKey}
	keptAnnotations = []string{
		olm.GeneratedByAnnotation, olm.ExcludeGlobalAnnotation, olm.IntendedApprovalAnnotation, olm.PropertiesAnnotation,
		operatorsv1.OperatorGroupTargetsAnnotationKey, operatorsv1.OperatorGroupProvidedAPIsAnnotationKey,
	}
	keptProperties = []string{
		"olm.package", "olm.gvk", "olm.label", "olm.package.required", "olm.gvk.required", "olm.label.required", "olm.constraint", maxOpenShiftVersion,
	}
)

func trimMeta(full metav1.ObjectMeta) metav1.ObjectMeta {
	kept := metav1.ObjectMeta{
		Name: full.Name, Namespace: full.Namespace, UID: full.UID, OwnerReferences: full.OwnerReferences, Finalizers: full.Finalizers,
		CreationTimestamp: full.CreationTimestamp, DeletionTimestamp: full.DeletionTimestamp,
		Labels: maps.Clone(full.Labels), Annotations: maps.Clone(full.Annotations),
	}
	maps.DeleteFunc(kept.Labels, func(key, _ string) bool {
		return !slices.Contains(keptLabels, key) && !strings.HasPrefix(key, olm.ComponentLabelPrefix)
	})
	maps.DeleteFunc(kept.Annotations, func(key, _ string) bool { return !slices.Contains(keptAnnotations, key) })
	if properties, ok := kept.Annotations[olm.PropertiesAnnotation]; ok {
		kept.Annotations[olm.PropertiesAnnotation] = trimProperties(properties)
	}
	return kept
}

type propertyList struct {
	Properties []olm.Property `json:"properties"`
}

func readProperties(annotation string) []olm.Property {
	var list propertyList
	_ = json.Unmarshal([]byte(annotation), &list) // A malformed list holds nothing.
	return list.Properties
}

func trimProperties(annotation string) string {
	return encode(propertyList{only(readProperties(annotation), func(p olm.Property) bool { return slices.Contains(keptProperties, p.Type) })})
}

// encode is for values that came from JSON, and so cannot fail.
func encode[T any](value T) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func trimSubscription(full *v1alpha1.Subscription) *v1alpha1.Subscription {
	spec, status := full.Spec, full.Status
	status.CatalogHealth = mapped(status.CatalogHealth, func(health v1alpha1.SubscriptionCatalogHealth) v1alpha1.SubscriptionCatalogHealth {
		if ref := health.CatalogSourceRef; ref != nil {
			health.CatalogSourceRef = &corev1.ObjectReference{Namespace: ref.Namespace, Name: ref.Name}
		}
		return health
	})
	return &v1alpha1.Subscription{ObjectMeta: trimMeta(full.ObjectMeta), Status: status, Spec: &v1alpha1.SubscriptionSpec{
		CatalogSource: spec.CatalogSource, CatalogSourceNamespace: spec.CatalogSourceNamespace,
		Package: spec.Package, Channel: spec.Channel, StartingCSV: spec.StartingCSV, InstallPlanApproval: spec.InstallPlanApproval,
	}}
}

func trimPlan(full *v1alpha1.InstallPlan) *v1alpha1.InstallPlan {
	kept := &v1alpha1.InstallPlan{ObjectMeta: trimMeta(full.ObjectMeta), Spec: full.Spec, Status: v1alpha1.InstallPlanStatus{
		Phase: full.Status.Phase, Conditions: full.Status.Conditions, StartTime: full.Status.StartTime, Message: full.Status.Message,
	}}
	for _, step := range full.Status.Plan {
		if step == nil || (step.Resource.Kind != v1alpha1.ClusterServiceVersionKind && step.Resource.Kind != v1alpha1.SubscriptionKind) {
			continue
		}
		trimmed := *step
		trimmed.Resource.Manifest = ""
		if step.Resource.Kind == v1alpha1.ClusterServiceVersionKind {
			trimmed.Resource.Manifest = trimManifest(step.Resource.Manifest)
		}
		kept.Status.Plan = append(kept.Status.Plan, &trimmed)
	}
	return kept
}

// trimManifest takes a step's CSV, which is either inline or a reference to a ConfigMap.
func trimManifest(manifest string) string {
	var reference struct {
		Kind       string `json:"kind"`
		Replaces   string `json:"replaces"`
		Properties string `json:"properties"`
	}
	if json.Unmarshal([]byte(manifest), &reference) == nil && reference.Kind == "ConfigMap" {
		reference.Properties = trimProperties(reference.Properties)
		return encode(reference)
	}
	var inline v1alpha1.ClusterServiceVersion
	if json.Unmarshal([]byte(manifest), &inline) != nil {
		return ""
	}
	return encode(trimCSV(&inline))
}

func trimCSV(full *v1alpha1.ClusterServiceVersion) *v1alpha1.ClusterServiceVersion {
	spec, status := full.Spec, full.Status
	kept := &v1alpha1.ClusterServiceVersion{
		ObjectMeta: trimMeta(full.ObjectMeta),
		Spec:       v1alpha1.ClusterServiceVersionSpec{Version: spec.Version, Replaces: spec.Replaces, InstallModes: spec.InstallModes},
		Status: v1alpha1.ClusterServiceVersionStatus{
			Phase: status.Phase, Reason: status.Reason, Message: status.Message, LastTransitionTime: status.LastTransitionTime,
			RequirementStatus: only(status.RequirementStatus, isUnmet),
		},
	}
	if status.Phase != v1alpha1.CSVPhaseSucceeded {
		kept.Status.Conditions = status.Conditions[max(0, len(status.Conditions)-recentConditions):]
	}
	trimCRD := func(crd v1alpha1.CRDDescription) v1alpha1.CRDDescription {
		return v1alpha1.CRDDescription{Name: crd.Name, Version: crd.Version, Kind: crd.Kind}
	}
	kept.Spec.CustomResourceDefinitions.Owned = mapped(spec.CustomResourceDefinitions.Owned, trimCRD)
	kept.Spec.CustomResourceDefinitions.Required = mapped(spec.CustomResourceDefinitions.Required, trimCRD)
	kept.Spec.APIServiceDefinitions.Owned = mapped(spec.APIServiceDefinitions.Owned, func(api v1alpha1.APIServiceDescription) v1alpha1.APIServiceDescription {
		return v1alpha1.APIServiceDescription{Name: api.Name, Group: api.Group, Version: api.Version, Kind: api.Kind}
	})
	kept.Spec.InstallStrategy.StrategySpec.DeploymentSpecs = mapped(spec.InstallStrategy.StrategySpec.DeploymentSpecs, func(d v1alpha1.StrategyDeploymentSpec) v1alpha1.StrategyDeploymentSpec {
		return v1alpha1.StrategyDeploymentSpec{Name: d.Name, Spec: appsv1.DeploymentSpec{Selector: d.Spec.Selector}}
	})
	return kept
}

func trimGroup(full *operatorsv1.OperatorGroup) *operatorsv1.OperatorGroup {
	return &operatorsv1.OperatorGroup{ObjectMeta: trimMeta(full.ObjectMeta), Spec: full.Spec, Status: full.Status}
}

func trimCondition(full *operatorsv2.OperatorCondition) *operatorsv2.OperatorCondition {
	return &operatorsv2.OperatorCondition{
		ObjectMeta: trimMeta(full.ObjectMeta), Status: full.Status,
		Spec: operatorsv2.OperatorConditionSpec{Overrides: full.Spec.Overrides, Conditions: full.Spec.Conditions},
	}
}

func trimDeployment(full *appsv1.Deployment) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: trimMeta(full.ObjectMeta),
		Spec:       appsv1.DeploymentSpec{Replicas: full.Spec.Replicas, Selector: full.Spec.Selector},
		Status: appsv1.DeploymentStatus{
			AvailableReplicas: full.Status.AvailableReplicas,
			Conditions:        only(full.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type != appsv1.DeploymentProgressing }),
		},
	}
}

func trimPod(full *corev1.Pod) *corev1.Pod {
	kept := &corev1.Pod{ObjectMeta: trimMeta(full.ObjectMeta), Spec: trimPodSpec(full.Spec), Status: corev1.PodStatus{
		Phase: full.Status.Phase,
		Conditions: only(full.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady || c.Reason == corev1.PodReasonUnschedulable
		}),
	}}
	kept.Annotations = nil // They repeat the CSV's.
	if !kube.IsReady(full) {
		trimStatus := func(c corev1.ContainerStatus) corev1.ContainerStatus {
			return corev1.ContainerStatus{Name: c.Name, Image: c.Image, Ready: c.Ready, RestartCount: c.RestartCount, State: c.State, LastTerminationState: c.LastTerminationState}
		}
		kept.Status.InitContainerStatuses = mapped(full.Status.InitContainerStatuses, trimStatus)
		kept.Status.ContainerStatuses = mapped(full.Status.ContainerStatuses, trimStatus)
	}
	return kept
}

func trimPodSpec(full corev1.PodSpec) corev1.PodSpec {
	trim := func(c corev1.Container) corev1.Container { return corev1.Container{Name: c.Name, Image: c.Image} }
	return corev1.PodSpec{InitContainers: mapped(full.InitContainers, trim), Containers: mapped(full.Containers, trim)}
}

func trimJob(full *batchv1.Job) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: trimMeta(full.ObjectMeta),
		Spec:       batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: trimPodSpec(full.Spec.Template.Spec)}},
		Status:     batchv1.JobStatus{Active: full.Status.Active, Succeeded: full.Status.Succeeded, Conditions: full.Status.Conditions},
	}
}

func trimNamespace(full *corev1.Namespace) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: trimMeta(full.ObjectMeta), Status: full.Status}
}
