package diagnose

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Finalizers explains deleted objects that linger. A finalizer may take its
// time, so waiting is hopeless only when no controller is left to run it.
func Finalizers(objects []*unstructured.Unstructured, abandoned bool) []Finding {
	var held []string
	var first kube.Ref
	for _, object := range objects {
		if object.GetDeletionTimestamp() == nil || len(object.GetFinalizers()) == 0 {
			continue
		}
		if held == nil {
			first = kube.RefTo(object)
		}
		held = append(held, fmt.Sprintf("%s waits for finalizer %s", kube.RefTo(object), strings.Join(object.GetFinalizers(), ", ")))
	}
	if held == nil {
		return nil
	}
	finding := Finding{Finding: check.Finding{
		Code: operandsHeld.Code, Severity: check.Error, Object: first,
		Summary: held[0], Evidence: check.Abridge(held[1:]),
		Fix: advice.Do("Read the log of the controller that runs it. Removing a finalizer by hand can leak what it was meant to clean up."),
	}}
	if abandoned {
		finding.Patience = patienceBrief
		finding.Fix.Text = "The operator is not running, so nothing will run it: repair the operator first. " +
			"Removing a finalizer by hand can leak what it was meant to clean up."
	}
	return []Finding{finding}
}
