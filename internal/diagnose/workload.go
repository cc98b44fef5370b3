package diagnose

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var podStuck = Rule{Code: "operator-pod-stuck", Stage: StageWorkload, Find: eachDeployment(func(s *Snapshot, deployment *appsv1.Deployment) *Finding {
	selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
	if err != nil {
		return nil
	}
	for _, pod := range s.Pods {
		if pod.Namespace != deployment.Namespace || !selector.Matches(labels.Set(pod.Labels)) || !isPodOf(deployment, pod) {
			continue
		}
		if trouble, stuck := troubleOf(pod); stuck {
			return &Finding{Patience: trouble.patience, Finding: check.Finding{
				Object:   kube.RefTo(pod),
				Summary:  fmt.Sprintf("pod %s does not start: %s", pod.Name, trouble.reason),
				Evidence: trouble.evidence,
				Fix:      trouble.fix,
			}}
		}
	}
	return nil
})}

// isPodOf tells apart Deployments with the same selector, which scaffolded operators often have.
func isPodOf(deployment *appsv1.Deployment, pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Name == deployment.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
}

var podsRefused = Rule{Code: "operator-pods-refused", Stage: StageWorkload, Find: eachDeployment(func(_ *Snapshot, deployment *appsv1.Deployment) *Finding {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return &Finding{Patience: patienceRetry, Finding: check.Finding{
				Object:   kube.RefTo(deployment),
				Summary:  fmt.Sprintf("the pods of Deployment %s are refused", deployment.Name),
				Evidence: []string{condition.Message},
				Fix:      advice.Do("Change the quota or the policy that the message names.", advice.Kubectl("describe", "namespace", deployment.Namespace)),
			}}
		}
	}
	return nil
})}

// eachDeployment applies a rule to the Deployments of each operator.
func eachDeployment(find func(*Snapshot, *appsv1.Deployment) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		var findings []Finding
		for _, operator := range s.Operators() {
			for _, deployment := range s.Deployments {
				if !operator.HasCSV(deployment.Labels[olm.OwnerLabel]) {
					continue
				}
				if finding := find(s, deployment); finding != nil {
					finding.Package = operator.Package
					findings = append(findings, *finding)
				}
			}
		}
		return findings
	}
}
