package check

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Selectors checks that a release keeps the selectors of the Deployments that it takes over.
func Selectors(csv *v1alpha1.ClusterServiceVersion, live []*appsv1.Deployment) []Finding {
	var findings []Finding
	for _, next := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		for _, deployment := range live {
			if deployment.Name != next.Name || equality.Semantic.DeepEqual(deployment.Spec.Selector, next.Spec.Selector) {
				continue
			}
			findings = append(findings, Finding{
				Code: CodeSelector, Severity: Error, Object: kube.RefTo(deployment),
				Summary: fmt.Sprintf("%s changes the selector of Deployment %s, which Kubernetes does not allow", csv.Name, deployment.Name),
				Evidence: []string{
					"now: " + metav1.FormatLabelSelector(deployment.Spec.Selector),
					"new: " + metav1.FormatLabelSelector(next.Spec.Selector),
				},
				Fix: advice.Do(fmt.Sprintf("Start this hop with --version %s --skip-preflight=%s --wait=false. Once its CSV exists, delete the Deployment, and OLM recreates it.",
					csv.Spec.Version, CodeSelector),
					advice.Kubectl("delete", "deployment", deployment.Name, "-n", deployment.Namespace)),
			})
		}
	}
	return findings
}

// Upgradeable checks that the running operator does not veto its own upgrade.
func Upgradeable(reported *operatorsv2.OperatorCondition) []Finding {
	veto := vetoIn(reported)
	if veto == nil {
		return nil
	}
	const override = `{"spec":{"overrides":[{"type":"Upgradeable","status":"True","reason":"Overridden","message":"approved by an administrator"}]}}`
	return []Finding{{
		Code: CodeUpgradeable, Severity: Error, Object: kube.RefTo(reported),
		Summary:  fmt.Sprintf("%s reports Upgradeable=False", reported.Name),
		Evidence: []string{veto.Reason + ": " + veto.Message},
		Fix: advice.Do("Wait until the operator is ready for it, or overrule it.",
			advice.Kubectl("patch", "operatorcondition", reported.Name, "-n", reported.Namespace, "--type=merge", "-p", override)),
	}}
}

// vetoIn returns the condition that holds an upgrade back, or nil. An override does unless it is True.
func vetoIn(reported *operatorsv2.OperatorCondition) *metav1.Condition {
	if override := meta.FindStatusCondition(reported.Spec.Overrides, operatorsv2.Upgradeable); override != nil {
		if override.Status == metav1.ConditionTrue {
			return nil
		}
		return override
	}
	// The operator writes the spec, and OLM copies it to the status a moment later.
	own := meta.FindStatusCondition(slices.Concat(reported.Spec.Conditions, reported.Status.Conditions), operatorsv2.Upgradeable)
	if own == nil || own.Status != metav1.ConditionFalse {
		return nil
	}
	return own
}
