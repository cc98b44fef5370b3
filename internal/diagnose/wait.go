package diagnose

import (
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// A waiting command mirrors a few objects rather than a snapshot. These explain what holds them up.

// OfExtension returns what keeps an extension from running as its present spec
// asks, the earliest cause first. That includes what may pass, such as a pod
// that is starting, and leaves out deprecations. Any of the slices may be nil.
func OfExtension(extension *ocv1.ClusterExtension, catalogs []*ocv1.ClusterCatalog, deployments []*appsv1.Deployment, pods []*corev1.Pod) []Finding {
	// Other catalogs do not hold it up, whatever their state.
	culprit := setbackOf(extension).catalog()
	catalogs = only(catalogs, func(catalog *ocv1.ClusterCatalog) bool { return catalog.Name == culprit || !olm.IsEnabled(catalog) })
	snapshot := &Snapshot{V1: &V1{Extensions: []*ocv1.ClusterExtension{extension}, Catalogs: catalogs}, Deployments: deployments, Pods: pods}
	return only(Run(snapshot), func(f Finding) bool { return f.Stage != StageAdvisory && (f.Package != "" || f.Object.Name == culprit) })
}

// OfCatalog returns what keeps a catalog from serving what its present spec asks.
func OfCatalog(catalog *ocv1.ClusterCatalog) []Finding {
	return Run(&Snapshot{V1: &V1{Catalogs: []*ocv1.ClusterCatalog{catalog}}}, StageCatalog, StageRemoval)
}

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

// Finalizers explains deleted objects that linger. A finalizer may take its
// time, so waiting is hopeless only when no controller is left to run it.
func Finalizers(objects []*unstructured.Unstructured, abandoned bool) []Finding {
	held := only(objects, func(object *unstructured.Unstructured) bool {
		return object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) > 0
	})
	if len(held) == 0 {
		return nil
	}
	lines := mapped(held, func(object *unstructured.Unstructured) string {
		return fmt.Sprintf("%s waits for finalizer %s", kube.RefTo(object), strings.Join(object.GetFinalizers(), ", "))
	})
	finding := about(kube.RefTo(held[0]), "%s", lines[0]).because(check.Abridge(lines[1:])...).try("Read the log of the controller that runs it. " + leakWarning)
	finding.Code, finding.Severity = operandsHeld.Code, check.Error
	if abandoned {
		finding.hopelessAfter(patienceBrief).try("The operator is not running, so nothing will run it: repair the operator first. " + leakWarning)
	}
	return []Finding{*finding}
}
