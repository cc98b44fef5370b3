package diagnose

import (
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var extensionNotRunning = Rule{
	Code: "extension-not-running", Stage: StageWorkload, Needs: []Input{InputDeployments},
	Meaning: "A Deployment of the extension has had no available pod for three minutes. OLM v1 still calls it installed.",
	Causes:  causes(extensionRolloutStalled),
	Find: eachDeployment(func(_ *Snapshot, deployment *appsv1.Deployment) *Finding {
		if !isDown(deployment) || kube.WantedReplicas(deployment) == 0 {
			return nil
		}
		since := deployment.CreationTimestamp.Time
		for _, condition := range deployment.Status.Conditions {
			if condition.Type == appsv1.DeploymentAvailable {
				since = condition.LastTransitionTime.Time
			}
		}
		return about(kube.RefTo(deployment), "Deployment %s has no available pod", deployment.Name).graced(since, patienceSchedule).
			try("Find out what its pods wait for. An operator that needs the OperatorCondition API runs only under OLM v0.", on("describe", kube.RefTo(deployment)))
	}),
}

var extensionRolloutStalled = Rule{
	Code: "extension-rollout-stalled", Stage: StageWorkload,
	Meaning: "A revision's objects have failed their probes for five minutes, or past the extension's deadline.",
	Find: eachSetback(setbackRollout, func(_ *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		finding, since := about(kube.RefTo(extension), "extension %s has not rolled out", extension.Name), lastEdit(extension)
		for _, revision := range extension.Status.ActiveRevisions {
			if available := meta.FindStatusCondition(revision.Conditions, ocv1.ClusterObjectSetTypeAvailable); available != nil && available.Status != metav1.ConditionTrue {
				finding.because(linesOf(available.Message)...)
				since = later(since, available.LastTransitionTime.Time)
			}
		}
		return finding.graced(since, patienceRollout).
			try("Look at the objects that it waits for.", advice.Kubectl("get", "deployments", "-n", extension.Spec.Namespace, "-l", olm.OwnedBy(extension.Name).String()))
	}),
}

var extensionTerminating = Rule{
	Code: "extension-terminating", Stage: StageRemoval,
	Meaning: "A deleted extension still waits for a finalizer. OLM's own are run by operator-controller.",
	Find: once(func(s *Snapshot) *Finding {
		finding := s.lingering(s.extension, "extension", operatorController)
		if finding != nil && slices.Contains(s.extension.Finalizers, olm.KeepCRDsFinalizer) {
			finding.try("Finish the removal that was interrupted. Removing its finalizer by hand would destroy the CRDs and their objects.",
				v1Command("uninstall", s.extension.Name, "--keep-crds"))
		}
		return finding
	}),
}

var clusterCatalogTerminating = Rule{
	Code: "cluster-catalog-terminating", Stage: StageRemoval, Shared: true, Needs: []Input{InputClusterCatalogs},
	Meaning: "A deleted catalog still waits for a finalizer. OLM's own is run by catalogd.",
	Find: func(s *Snapshot) []Finding {
		return each(s.V1.Catalogs, func(catalog *ocv1.ClusterCatalog) *Finding { return s.lingering(catalog, "catalog", catalogd) })
	},
}

func (s *Snapshot) lingering(object client.Object, noun, controller string) *Finding {
	if object.GetDeletionTimestamp() == nil {
		return nil
	}
	return about(kube.RefTo(object), "%s %s has been deleted, but has not gone", noun, object.GetName()).heldByFinalizers(object).
		try("Get the controller that runs them to run. Those under olm.operatorframework.io are OLM's, and foregroundDeletion waits for the objects that it owns.", s.logOf(controller))
}
