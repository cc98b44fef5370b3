package diagnose

import (
	"cmp"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// on returns a kubectl command that acts on one object.
func on(verb string, object kube.Ref, flags ...string) string {
	resource := strings.ToLower(object.Kind)
	if object.Kind == v1alpha1.SubscriptionKind {
		// Knative and Open Cluster Management have Subscriptions too.
		resource = "subscriptions.operators.coreos.com"
	}
	words := []string{verb, resource, object.Name}
	if object.Namespace != "" {
		words = append(words, "-n", object.Namespace)
	}
	return advice.Kubectl(append(words, flags...)...)
}

func mergePatch(object kube.Ref, patch string) string {
	return on("patch", object, "--type=merge", "-p", patch)
}

// catalogOperatorLog is where OLM says what no object does.
func (s *Snapshot) catalogOperatorLog() string {
	return cmp.Or(s.logOf(catalogOperator), advice.Kubectl("get", "pods", "-A", "-l", "app="+catalogOperator))
}

// logOf returns the command that reads the log of one of OLM's Deployments, or "" if that is out of sight.
func (s *Snapshot) logOf(name string) string {
	for _, deployment := range s.OLM.Deployments {
		if deployment.Name == name {
			return advice.Kubectl("logs", "deployment/"+name, "--tail=200", "-n", deployment.Namespace)
		}
	}
	return ""
}
