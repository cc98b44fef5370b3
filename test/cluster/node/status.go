package node

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

func (w *podWorker) reportUnschedulable(ctx context.Context) {
	w.write(ctx, func(status *corev1.PodStatus) {
		status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
			Message:            "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.",
			LastTransitionTime: metav1.Now(),
		}}
	})
}

func (w *podWorker) reportPullFailure(ctx context.Context, failed corev1.Container, cause error, backingOff bool) {
	state := waiting("ErrImagePull", fmt.Sprintf("failed to pull and unpack image %q: %v", failed.Image, cause))
	if backingOff {
		state = waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", failed.Image, state.Waiting.Message))
	}
	w.report(ctx, corev1.PodPending, func(status *corev1.ContainerStatus) {
		status.State = waiting("PodInitializing", "")
		if status.Name == failed.Name {
			status.State = state
		}
	})
}

func (w *podWorker) reportRunning(ctx context.Context, ready bool, restarts int32) {
	w.report(ctx, corev1.PodRunning, func(status *corev1.ContainerStatus) {
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: w.started}
		status.Ready, status.Started, status.RestartCount = ready, new(true), restarts
	})
}

func (w *podWorker) reportCrashLoop(ctx context.Context, last exit, restarts int32, backOff time.Duration) {
	w.report(ctx, corev1.PodRunning, func(status *corev1.ContainerStatus) {
		status.State = waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s pod=%s_%s(%s)",
			backOff, status.Name, w.pod.Name, w.pod.Namespace, w.pod.UID))
		status.LastTerminationState, status.RestartCount = w.terminated(last), restarts
	})
}

func (w *podWorker) reportFinished(ctx context.Context, last exit) {
	phase := corev1.PodSucceeded
	if last.code != 0 {
		phase = corev1.PodFailed
	}
	w.report(ctx, phase, func(status *corev1.ContainerStatus) { status.State = w.terminated(last) })
}

// report writes the pod's status. An init container whose image is here counts
// as completed; describe fills in the state of every other container.
func (w *podWorker) report(ctx context.Context, phase corev1.PodPhase, describe func(*corev1.ContainerStatus)) {
	statuses := func(containers []corev1.Container, init bool) (list []corev1.ContainerStatus, allReady bool) {
		allReady = true
		for _, container := range containers {
			status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, ImageID: w.images[container.Image].id}
			if init && status.ImageID != "" {
				status.State, status.Ready = w.terminated(exit{}), true
			} else {
				describe(&status)
			}
			list, allReady = append(list, status), allReady && status.Ready
		}
		return list, allReady
	}
	inits, initialized := statuses(w.pod.Spec.InitContainers, true)
	containers, ready := statuses(w.pod.Spec.Containers, false)
	w.write(ctx, func(status *corev1.PodStatus) {
		status.Phase, status.StartTime = phase, &w.started
		status.HostIP, status.PodIP = w.IP, w.ip
		status.InitContainerStatuses, status.ContainerStatuses = inits, containers
		status.Conditions = []corev1.PodCondition{
			condition(corev1.PodScheduled, true, ""),
			condition(corev1.PodInitialized, initialized, "ContainersNotInitialized"),
			condition(corev1.ContainersReady, ready, "ContainersNotReady"),
			condition(corev1.PodReady, ready, "ContainersNotReady"),
		}
	})
}

func (w *podWorker) write(ctx context.Context, edit func(*corev1.PodStatus)) {
	pods := w.Client.CoreV1().Pods(w.pod.Namespace)
	w.logError(ctx, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		pod, err := pods.Get(ctx, w.pod.Name, metav1.GetOptions{})
		if err != nil || pod.UID != w.pod.UID {
			return err
		}
		edit(&pod.Status)
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
		return err
	}))
}

func (w *podWorker) terminated(last exit) corev1.ContainerState {
	reason := "Completed"
	if last.code != 0 {
		reason = "Error"
	}
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: int32(last.code), Reason: reason, Message: last.message, StartedAt: w.started, FinishedAt: metav1.Now(),
	}}
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func condition(kind corev1.PodConditionType, holds bool, reasonIfNot string) corev1.PodCondition {
	if holds {
		return corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	}
	return corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, Reason: reasonIfNot, LastTransitionTime: metav1.Now()}
}
