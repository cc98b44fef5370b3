package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var csvTerminating = Rule{
	Code: "csv-terminating", Stage: StageRemoval, Needs: []Input{InputCSVs},
	Meaning: "A deleted CSV still waits for a finalizer. OLM's own is run by `olm-operator`.",
	Find: eachOperator(func(_ *Snapshot, operator olm.Operator) *Finding {
		for _, csv := range operator.CSVs {
			if csv.DeletionTimestamp != nil {
				return about(kube.RefTo(csv), "%s has been deleted, but does not go", csv.Name).heldByFinalizers(csv).
					try("Get OLM's olm-operator to run. Removing the finalizer by hand would leak cluster roles and webhooks.", findPods(olmOperator))
			}
		}
		return nil
	}),
}

var namespaceUndiscoverable = Rule{
	Code: "namespace-blocked-by-api", Stage: StageRemoval, Shared: true, Needs: []Input{InputNamespaces}, Uses: []Input{InputAPIServices},
	Meaning: "A namespace cannot be deleted, because an aggregated API does not answer.",
	Find: eachTerminating(corev1.NamespaceDeletionDiscoveryFailure, func(s *Snapshot, namespace *corev1.Namespace) *Finding {
		finding := about(kube.RefTo(namespace), "namespace %q cannot be deleted, because an API does not answer", namespace.Name).
			graced(namespace.DeletionTimestamp.Time, patienceBrief).try("Repair the APIService or, if its server is gone for good, delete it.", advice.Kubectl("get", "apiservices"))
		for _, api := range s.DeadAPIServices {
			finding.because(fmt.Sprintf("APIService %s: %s", api.Name, api.Message))
			finding.Fix.Commands = append(finding.Fix.Commands, on("describe", api.ref()))
		}
		return finding
	}),
}

const (
	leakWarning     = "Removing a finalizer by hand can leak what it was meant to clean up."
	finalizerAdvice = "Get the operator that runs their finalizers to run, reinstalling it if need be. " + leakWarning
)

var operandsHeld = Rule{
	Code: "finalizer-pending", Stage: StageRemoval, Shared: true, Uses: []Input{InputNamespaces, InputCRDs},
	Meaning: "Custom resources wait for finalizers that nothing runs, and hold up the deletion of their namespace or CRD.",
	Find: func(s *Snapshot) []Finding {
		return append(heldNamespaces(s), each(s.TerminatingCRDs, s.heldCRD)...)
	},
}

var heldNamespaces = eachTerminating(corev1.NamespaceFinalizersRemaining, func(_ *Snapshot, namespace *corev1.Namespace) *Finding {
	return about(kube.RefTo(namespace), "namespace %q cannot be deleted, because objects in it wait for finalizers", namespace.Name).
		graced(namespace.DeletionTimestamp.Time, patienceStartup).try(finalizerAdvice, on("describe", kube.RefTo(namespace)))
})

// heldCRD explains a deleted CRD, if it belongs to an operator in the snapshot's namespaces.
func (s *Snapshot) heldCRD(crd *metav1.ObjectMeta) *Finding {
	for _, label := range slices.Sorted(maps.Keys(crd.Labels)) {
		name, isComponent := strings.CutPrefix(label, olm.ComponentLabelPrefix)
		if pkg, namespace := splitOperatorName(name); isComponent && s.covers(namespace) && crd.DeletionTimestamp != nil {
			finding := about(crdRef(crd.Name), "CRD %s cannot be deleted, because its objects wait for finalizers", crd.Name).
				because("it belongs to "+pkg).graced(crd.DeletionTimestamp.Time, patienceStartup).
				try(finalizerAdvice, advice.Kubectl("get", crd.Name, "-A", "-o", "custom-columns=NAMESPACE:.metadata.namespace,NAME:.metadata.name,FINALIZERS:.metadata.finalizers"))
			finding.Namespace, finding.Package = namespace, pkg
			return finding
		}
	}
	return nil
}

var leftovers = Rule{
	Code: "operator-leftovers", Stage: StageRemoval, Severity: check.Info, Shared: true, Needs: []Input{InputOperators, InputCSVs},
	Meaning: "An uninstalled operator's Operator object comes back while objects, usually its CRDs, still carry its label.",
	Find: func(s *Snapshot) []Finding {
		return each(s.Leftovers, func(left Leftover) *Finding {
			if !s.covers(left.Namespace) {
				return nil
			}
			finding := about(kube.Ref{Kind: "Operator", Name: olm.OperatorName(left.Package, left.Namespace)},
				"%s is uninstalled, and OLM keeps its Operator object for what it left behind", left.Package).
				because(check.Abridge(mapped(left.Components, kube.Ref.String))...).
				try("That is harmless, and a new install takes it over. To see what a full removal would delete, data included:",
					advice.Plugin("uninstall", left.Package, "--delete-operator", "--dry-run", "-n", left.Namespace))
			finding.Namespace, finding.Package = left.Namespace, left.Package
			return finding
		})
	},
}

// eachTerminating looks at the namespaces whose deletion is held up by a condition.
func eachTerminating(kind corev1.NamespaceConditionType, find func(*Snapshot, *corev1.Namespace) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(s.TerminatingNamespaces, func(namespace *corev1.Namespace) *Finding {
			for _, condition := range namespace.Status.Conditions {
				if condition.Type == kind && condition.Status == corev1.ConditionTrue && namespace.DeletionTimestamp != nil && s.covers(namespace.Name) {
					finding := find(s, namespace).because(condition.Message)
					finding.Namespace = namespace.Name
					return finding
				}
			}
			return nil
		})
	}
}

// splitOperatorName reads PACKAGE.NAMESPACE. Only the package can hold a dot.
func splitOperatorName(name string) (pkg, namespace string) {
	dot := strings.LastIndex(name, ".")
	return name[:max(dot, 0)], name[dot+1:]
}

func crdRef(name string) kube.Ref { return kube.Ref{Kind: "CustomResourceDefinition", Name: name} }
