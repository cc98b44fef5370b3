package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// podTrouble is a pod's own reason for not running.
type podTrouble struct {
	reason   string
	evidence []string
	fix      advice.Fix
	patience time.Duration
}

func troubleOf(pod *corev1.Pod) (podTrouble, bool) {
	if pod.DeletionTimestamp != nil || kube.IsReady(pod) {
		return podTrouble{}, false
	}
	describe := advice.Kubectl("describe", "pod", pod.Name, "-n", pod.Namespace)
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			// An autoscaler may be adding a node.
			return podTrouble{
				reason: condition.Reason, evidence: []string{condition.Message}, patience: patienceSchedule,
				fix: advice.Do("Make room for it, or set resources, tolerations or a node selector in the Subscription's config.", describe),
			}, true
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting := container.State.Waiting
		if waiting == nil {
			continue
		}
		trouble := podTrouble{reason: waiting.Reason, evidence: []string{fmt.Sprintf("container %s: %s", container.Name, waiting.Message)}}
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
			trouble.patience = patienceRetry
			trouble.fix = advice.Do(fmt.Sprintf("Make the image %s available to the cluster: mirror it, or add a pull secret to the pod's service account.", container.Image), describe)
		case "CrashLoopBackOff":
			trouble.patience = patienceStartup
			trouble.fix = advice.Do("Read its log.", advice.Kubectl("logs", pod.Name, "-c", container.Name, "--previous", "-n", pod.Namespace))
			if last := container.LastTerminationState.Terminated; last != nil {
				trouble.evidence = append(trouble.evidence, strings.TrimSpace(fmt.Sprintf("last exit: code %d, %s %s", last.ExitCode, last.Reason, last.Message)))
			}
		case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
			trouble.patience = patienceStartup
			trouble.fix = advice.Do("Provide what the message names.", describe)
		default:
			continue
		}
		return trouble, true
	}
	return podTrouble{}, false
}
