package diagnose

import (
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var podsRefused = Rule{
	Code: "operator-pods-refused", Stage: StageWorkload, Needs: []Input{InputCSVs, InputDeployments},
	Meaning: "A quota, Pod Security or an admission policy refuses the operator's pods.",
	Causes:  causes(apiServiceFailed, extensionNotRunning),
	Find: eachDeployment(func(_ *Snapshot, deployment *appsv1.Deployment) *Finding {
		for _, condition := range deployment.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				return about(kube.RefTo(deployment), "the pods of Deployment %s are refused", deployment.Name).because(condition.Message).
					graced(condition.LastTransitionTime.Time, patienceBrief).hopelessAfter(patienceRetry).refusedIn(deployment.Namespace)
			}
		}
		return nil
	}),
}

var scaledToZero = Rule{
	Code: "operator-scaled-to-zero", Stage: StageWorkload, Severity: check.Warning, Needs: []Input{InputCSVs, InputDeployments},
	Meaning: "A Deployment of the operator has no replicas. OLM calls it healthy, and does not scale it back up.",
	Find: eachDeployment(func(_ *Snapshot, deployment *appsv1.Deployment) *Finding {
		if kube.WantedReplicas(deployment) > 0 {
			return nil
		}
		return about(kube.RefTo(deployment), "Deployment %s is scaled to zero, so it manages nothing", deployment.Name).
			try("Scale it up, unless this is on purpose.", advice.Kubectl("scale", "deployment", deployment.Name, "--replicas=1", "-n", deployment.Namespace))
	}),
}

var podStuck = Rule{
	Code: "operator-pod-stuck", Stage: StageWorkload, Needs: []Input{InputCSVs, InputDeployments, InputPods},
	Meaning: "The operator's pod cannot be scheduled, pulled or started, or keeps crashing.",
	Causes:  causes(podUnready),
	Find: eachPod(func(pod *corev1.Pod) *Finding {
		trouble, stuck := troubleOf(pod)
		if !stuck {
			return nil
		}
		return about(kube.RefTo(pod), "pod %s does not start: %s", pod.Name, trouble.reason).because(trouble.evidence...).
			try(trouble.fix.Text, trouble.fix.Commands...).hopelessAfter(trouble.patience)
	}),
}

var podUnready = Rule{
	Code: "operator-pod-unready", Stage: StageWorkload, Needs: []Input{InputCSVs, InputDeployments, InputPods},
	Meaning: "The operator's pod names no error, but has not been ready for three minutes: a probe fails, or a volume does not mount.",
	Causes:  causes(apiServiceFailed, extensionNotRunning),
	Find: eachPod(func(pod *corev1.Pod) *Finding {
		// An evicted pod stays around, and has been replaced.
		if _, stuck := troubleOf(pod); stuck || kube.IsReady(pod) || pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed {
			return nil
		}
		finding := about(kube.RefTo(pod), "pod %s is not ready", pod.Name).because("its state is "+stateOf(pod)).graced(pod.CreationTimestamp.Time, patienceSchedule)
		for _, container := range pod.Status.ContainerStatuses {
			if last := container.LastTerminationState.Terminated; last != nil {
				finding.because(fmt.Sprintf("container %s has had %s; last exit: %s", container.Name, advice.Count(int(container.RestartCount), "restart"), describeExit(last)))
			}
		}
		return finding.try("Read its events and its log.", on("describe", kube.RefTo(pod)), advice.Kubectl("logs", pod.Name, "--all-containers", "-n", pod.Namespace))
	}),
}

// eachDeployment looks at the Deployments of each operator or extension, until one has the fault.
func eachDeployment(find func(*Snapshot, *appsv1.Deployment) *Finding) func(*Snapshot) []Finding {
	among := func(s *Snapshot, deployments []*appsv1.Deployment) *Finding {
		return firstOf(deployments, func(deployment *appsv1.Deployment) *Finding { return find(s, deployment) })
	}
	v0 := eachOperator(func(s *Snapshot, operator olm.Operator) *Finding { return among(s, s.deploymentsOf(operator)) })
	v1 := eachExtension(func(s *Snapshot, _ *ocv1.ClusterExtension) *Finding { return among(s, s.Deployments) })
	return func(s *Snapshot) []Finding {
		if s.V1 != nil {
			return v1(s)
		}
		return v0(s)
	}
}

// eachPod looks at the pods of each operator, until one has the fault.
func eachPod(find func(*corev1.Pod) *Finding) func(*Snapshot) []Finding {
	return eachDeployment(func(s *Snapshot, deployment *appsv1.Deployment) *Finding {
		return firstOf(unreplaced(podsOf(deployment, s.Pods)), find)
	})
}

func (s *Snapshot) deploymentsOf(operator olm.Operator) []*appsv1.Deployment {
	return only(s.Deployments, func(deployment *appsv1.Deployment) bool { return operator.HasCSV(deployment.Labels[olm.OwnerLabel]) })
}
