package diagnose

import (
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// CatalogPods returns why a new catalog has no running pod. Its fixes do not
// refer to the pod, which is removed together with a catalog that fails.
func CatalogPods(source *v1alpha1.CatalogSource, pods []*corev1.Pod) []Finding {
	finding := Finding{Finding: check.Finding{Code: "catalog-pod", Severity: check.Error, Object: kube.RefTo(source)}}
	if len(pods) == 0 && source.Status.Reason != "" {
		finding.Summary, finding.Evidence = "OLM cannot create the catalog's pod", []string{source.Status.Message}
		finding.Patience = patienceRetry
		return []Finding{finding}
	}
	for _, pod := range pods {
		trouble, stuck := troubleOf(pod)
		if !stuck {
			continue
		}
		finding.Summary, finding.Evidence = fmt.Sprintf("pod %s does not run: %s", pod.Name, trouble.reason), trouble.evidence
		finding.Patience = trouble.patience
		if trouble.reason != corev1.PodReasonUnschedulable {
			// Unlike an operator, a catalog depends on nothing that could still be starting.
			finding.Patience = patienceRetry
			finding.Fix = advice.Do("Check that the image is a valid catalog, and that the cluster can pull it; a private one needs --pull-secret.")
		}
		return []Finding{finding}
	}
	return nil
}
