package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var unpackPodRefused = Rule{
	Code: "unpack-pod-refused", Stage: StageUnpack, Uses: []Input{InputUnpackJobs, InputEvents},
	Meaning: "A quota or an admission policy keeps an unpack Job from creating its pod.",
	Causes:  causes(subscriptionIgnored, noUpgradePath),
	Find: func(s *Snapshot) []Finding {
		return each(awaited(s, s.UnpackJobs, jobImage), func(job *batchv1.Job) *Finding {
			if s.Refusals[job.UID] == "" || job.Status.Active > 0 || jobFailure(job) != "" {
				return nil
			}
			return about(kube.RefTo(job), "the pod that would unpack %s is refused", jobImage(job)).because(s.Refusals[job.UID]).
				graced(job.CreationTimestamp.Time, patienceBrief).refusedIn(job.Namespace)
		})
	},
}

var unpackPodStuck = Rule{
	Code: "unpack-pod-stuck", Stage: StageUnpack, Uses: []Input{InputUnpackPods},
	Meaning: "The pod that unpacks a bundle does not start, most often because the image cannot be pulled. OLM waits ten minutes for it.",
	Causes:  causes(unpackFailed),
	Find: func(s *Snapshot) []Finding {
		// When OLM replaces a Job, it leaves the old pod behind.
		pods := only(s.UnpackPods, func(pod *corev1.Pod) bool { return metav1.GetControllerOf(pod) != nil })
		findings := each(awaited(s, pods, UnpackedImage), func(pod *corev1.Pod) *Finding {
			trouble, stuck := troubleOf(pod)
			if !stuck {
				return nil
			}
			return about(kube.RefTo(pod), "the bundle %s cannot be unpacked: %s", UnpackedImage(pod), trouble.reason).
				because(trouble.evidence...).hopelessAfter(trouble.patience).
				try("Make the bundle image available to the cluster. Its pull secrets are those in the CatalogSource's spec.secrets.", on("describe", kube.RefTo(pod)))
		})
		// Whoever cannot see the pod still gets the hint that newer OLM releases give.
		subscription, unpacking := s.firstWith(v1alpha1.SubscriptionBundleUnpacking)
		if len(findings) > 0 || !strings.Contains(unpacking.Message, "image pull failed") || len(s.awaitingBundles()) == 0 {
			return findings
		}
		return []Finding{*about(kube.RefTo(subscription), "a bundle image cannot be pulled").because(unpacking.Message).hopelessAfter(patienceStartup).
			try("Find the image and the reason in the unpack pod.",
				advice.Kubectl("describe", "pods", "-l", olm.UnpackLabel, "-n", subscription.Spec.CatalogSourceNamespace))}
	},
}

var unpackFailed = Rule{
	Code: "unpack-failed", Stage: StageUnpack, Uses: []Input{InputUnpackJobs}, Repair: RetryUnpack,
	Meaning: "An unpack Job has failed or run out of time. OLM does not try again while that Job exists.",
	Causes:  causes(subscriptionIgnored, noUpgradePath),
	Find: once(func(s *Snapshot) *Finding {
		subscription, condition := s.firstWith(v1alpha1.SubscriptionBundleUnpackFailed)
		if subscription == nil {
			return nil
		}
		finding := about(kube.RefTo(subscription), "OLM could not unpack a bundle").hopelessAfter(patienceRetry)
		failed := awaited(s, only(s.UnpackJobs, func(job *batchv1.Job) bool { return jobFailure(job) != "" }), jobImage)
		if len(failed) == 0 {
			return finding.because(condition.Message).try("Remove the cause, then delete the failed Job so that OLM tries again.",
				advice.Kubectl("get", "jobs", "-l", olm.UnpackLabel, "-n", subscription.Spec.CatalogSourceNamespace))
		}
		finding.Object, finding.Summary = kube.RefTo(failed[0]), "OLM could not unpack the bundle "+jobImage(failed[0])
		for _, job := range failed {
			finding.because(jobImage(job)+": "+jobFailure(job), s.Refusals[job.UID], s.lastWordsOf(job))
		}
		return finding.try("Make sure that the cluster can pull the image, then retry.").repairedBy(Repair{Subscription: subscription, Jobs: failed})
	}),
}

// awaitingBundles returns the Subscriptions that OLM may be unpacking a bundle for.
// The condition alone proves nothing, since it lingers on healthy ones.
func (s *Snapshot) awaitingBundles() []*v1alpha1.Subscription {
	return only(s.Subscriptions, func(subscription *v1alpha1.Subscription) bool {
		status := subscription.Status
		return reportsUnpacking(subscription) && subscription.Spec != nil && status.State != v1alpha1.SubscriptionStateUpgradePending &&
			(status.InstalledCSV == "" || status.InstalledCSV != s.channelOf(subscription).Head)
	})
}

func reportsUnpacking(subscription *v1alpha1.Subscription) bool {
	return holds(subscription, v1alpha1.SubscriptionBundleUnpacking) || holds(subscription, v1alpha1.SubscriptionBundleUnpackFailed)
}

// awaited returns the unpack Jobs or pods that this namespace may be waiting for. Nothing
// ties them to a Subscription, and all namespaces share those of a global catalog.
func awaited[T metav1.Object](s *Snapshot, objects []T, image func(T) string) []T {
	waiting := s.awaitingBundles()
	near := only(objects, func(object T) bool {
		return slices.ContainsFunc(waiting, func(sub *v1alpha1.Subscription) bool {
			return s.sees(object.GetNamespace()) || object.GetNamespace() == sub.Spec.CatalogSourceNamespace
		})
	})
	named := only(near, func(object T) bool {
		return slices.ContainsFunc(waiting, func(sub *v1alpha1.Subscription) bool { return strings.Contains(image(object), sub.Spec.Package) })
	})
	if len(named) > 0 {
		return named
	}
	return near
}

func jobFailure(job *batchv1.Job) string {
	for _, condition := range job.Status.Conditions {
		if condition.Type == batchv1.JobFailed && condition.Status == corev1.ConditionTrue {
			return condition.Reason + ": " + condition.Message
		}
	}
	return ""
}

// lastWordsOf returns how one of a Job's pods failed, if any is left.
func (s *Snapshot) lastWordsOf(job *batchv1.Job) string {
	for _, pod := range only(s.UnpackPods, func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, job) }) {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if exit := container.State.Terminated; exit != nil && exit.ExitCode != 0 {
				return fmt.Sprintf("container %s of pod %s: %s", container.Name, pod.Name, describeExit(exit))
			}
		}
	}
	return ""
}

// UnpackedImage returns the bundle image that a pod unpacks, or "" for any other pod.
func UnpackedImage(pod *corev1.Pod) string {
	if pod.Labels[olm.UnpackLabel] == "" {
		return ""
	}
	return pulledImage(pod.Spec)
}

func jobImage(job *batchv1.Job) string { return pulledImage(job.Spec.Template.Spec) }

func pulledImage(spec corev1.PodSpec) string {
	for _, container := range spec.InitContainers {
		if container.Name == "pull" {
			return container.Image
		}
	}
	return ""
}
