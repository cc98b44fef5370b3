package kube

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// IsReady reports whether a pod takes traffic.
func IsReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// IsEstablished reports whether the API server serves a CRD's objects.
func IsEstablished(crd *apiextensionsv1.CustomResourceDefinition) bool {
	return slices.ContainsFunc(crd.Status.Conditions, func(c apiextensionsv1.CustomResourceDefinitionCondition) bool {
		return c.Type == apiextensionsv1.Established && c.Status == apiextensionsv1.ConditionTrue
	})
}

// WantedReplicas returns how many pods a Deployment asks for.
func WantedReplicas(deployment *appsv1.Deployment) int32 {
	if deployment.Spec.Replicas == nil {
		return 1
	}
	return *deployment.Spec.Replicas
}

// IsAvailable reports whether a Deployment has only pods of its present template left, and all of them serve.
func IsAvailable(deployment *appsv1.Deployment) bool {
	status, wanted := deployment.Status, WantedReplicas(deployment)
	return status.ObservedGeneration >= deployment.Generation && status.UpdatedReplicas >= wanted &&
		status.Replicas == status.UpdatedReplicas && status.AvailableReplicas >= wanted
}
