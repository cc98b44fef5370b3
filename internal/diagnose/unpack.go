package diagnose

import (
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// OLM would say nothing of this for ten minutes.
var unpackPodStuck = Rule{Code: "unpack-pod-stuck", Stage: StageUnpack, Find: func(s *Snapshot) []Finding {
	var findings []Finding
	for _, pod := range s.Pods {
		image := UnpackedImage(pod)
		if trouble, stuck := troubleOf(pod); stuck && image != "" {
			findings = append(findings, Finding{Patience: trouble.patience, Finding: check.Finding{
				Object:   kube.RefTo(pod),
				Summary:  "the bundle " + image + " cannot be unpacked: " + trouble.reason,
				Evidence: trouble.evidence,
				Fix: advice.Do("Make the bundle image available to the cluster. Its pull secrets are those in the CatalogSource's spec.secrets.",
					advice.Kubectl("describe", "pod", pod.Name, "-n", pod.Namespace)),
			}})
		}
	}
	// Whoever cannot see the pod still gets the hint that newer OLM releases give.
	subscription, unpacking := firstWith(s, v1alpha1.SubscriptionBundleUnpacking)
	if len(findings) == 0 && strings.Contains(unpacking.Message, "image pull failed") {
		findings = append(findings, Finding{Patience: patienceStartup, Finding: check.Finding{
			Object:   kube.RefTo(subscription),
			Summary:  "a bundle image cannot be pulled",
			Evidence: []string{unpacking.Message},
			Fix: advice.Do("Find the image and the reason in the unpack pod.",
				advice.Kubectl("describe", "pods", "-l", olm.UnpackLabel, "-n", subscription.Spec.CatalogSourceNamespace)),
		}})
	}
	return findings
}}

var unpackFailed = Rule{Code: "unpack-failed", Stage: StageUnpack, Find: func(s *Snapshot) []Finding {
	subscription, condition := firstWith(s, v1alpha1.SubscriptionBundleUnpackFailed)
	if subscription == nil {
		return nil
	}
	return []Finding{{Patience: patienceRetry, Finding: check.Finding{
		Object:   kube.RefTo(subscription),
		Summary:  "OLM could not unpack a bundle",
		Evidence: []string{condition.Message},
		Fix: advice.Do("Remove the cause, then delete the failed Job so that OLM tries again.",
			advice.Kubectl("get", "jobs", "-l", olm.UnpackLabel, "-n", subscription.Spec.CatalogSourceNamespace)),
	}}}
}}

// UnpackedImage returns the bundle image that a pod unpacks, or "" for any other pod.
func UnpackedImage(pod *corev1.Pod) string {
	if pod.Labels[olm.UnpackLabel] == "" {
		return ""
	}
	for _, container := range pod.Spec.InitContainers {
		if container.Name == "pull" {
			return container.Image
		}
	}
	return ""
}
