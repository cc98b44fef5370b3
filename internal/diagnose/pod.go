package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
				fix: advice.Do("Make room for it, or set resources, tolerations or a node selector in the Subscription's config or the extension's deploymentConfig.", describe),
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
				trouble.evidence = append(trouble.evidence, "last exit: "+describeExit(last))
				if last.Reason == "OOMKilled" {
					trouble.fix.Text = "It runs out of memory: raise its limit, for an operator in the Subscription's config.resources or the extension's deploymentConfig."
				}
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

func describeExit(exit *corev1.ContainerStateTerminated) string {
	return strings.TrimSpace(fmt.Sprintf("code %d, %s %s", exit.ExitCode, exit.Reason, exit.Message))
}

// stateOf says in a word how a pod is doing, much as kubectl get does.
func stateOf(pod *corev1.Pod) string {
	switch trouble, stuck := troubleOf(pod); {
	case pod.DeletionTimestamp != nil:
		return "Terminating"
	case stuck:
		return trouble.reason
	case pod.Status.Phase == corev1.PodRunning && !kube.IsReady(pod):
		return "Running, not ready"
	default:
		return string(pod.Status.Phase)
	}
}

// unreplaced leaves out the pods of an earlier template, since a broken one stays until its successor is ready.
func unreplaced(pods []*corev1.Pod) []*corev1.Pod {
	const template = appsv1.DefaultDeploymentUniqueLabelKey
	return only(pods, func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(pods, func(next *corev1.Pod) bool {
			return next.Labels[template] != pod.Labels[template] && next.CreationTimestamp.After(pod.CreationTimestamp.Time) &&
				next.DeletionTimestamp == nil && next.Status.Phase != corev1.PodFailed && !kube.IsReady(next)
		})
	})
}

func podsOf(deployment *appsv1.Deployment, pods []*corev1.Pod) []*corev1.Pod {
	return only(pods, func(pod *corev1.Pod) bool { return deploymentOf(pod) == client.ObjectKeyFromObject(deployment) })
}

// deploymentOf goes by the ReplicaSet's name, since scaffolded operators often share a selector.
func deploymentOf(pod *corev1.Pod) types.NamespacedName {
	if owner := metav1.GetControllerOf(pod); owner != nil {
		if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok {
			return types.NamespacedName{Namespace: pod.Namespace, Name: name}
		}
	}
	return types.NamespacedName{}
}
