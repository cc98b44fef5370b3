package diagnose

import (
	"cmp"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// The names of OLM v1's Deployments, upstream and on OpenShift.
const (
	operatorController = "operator-controller-controller-manager"
	catalogd           = "catalogd-controller-manager"
)

var v1Absent = Rule{
	Code: "olm-v1-absent", Stage: StagePlatform, Shared: true,
	Meaning: "The cluster does not serve OLM v1's API.",
	Find: once(func(s *Snapshot) *Finding {
		if !s.OLM.Absent {
			return nil
		}
		return about(kube.Ref{Kind: "CustomResourceDefinition", Name: "clusterextensions." + ocv1.GroupVersion.Group}, "OLM v1 is not installed").
			because("the cluster does not serve "+ocv1.GroupVersion.String()).
			try("Install OLM v1, choose another cluster with --context, or examine OLM v0.", advice.Plugin("olmv0", "debug", "-A"))
	}),
}

var operatorControllerDown = Rule{
	Code: "operator-controller-down", Stage: StagePlatform, Shared: true, Needs: []Input{InputOLM},
	Meaning: "operator-controller has no available pod.",
	Causes:  causes(extensionIgnored, extensionTerminating),
	Find:    controllerDown(operatorController, "no extension is installed, updated or removed"),
}

var catalogdDown = Rule{
	Code: "catalogd-down", Stage: StagePlatform, Shared: true, Needs: []Input{InputOLM},
	Meaning: "catalogd has no available pod.",
	Causes:  causes(clusterCatalogLoading, clusterCatalogTerminating),
	Find:    controllerDown(catalogd, "no catalog is loaded, served or removed"),
}

func controllerDown(name, idle string) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(s.OLM.Deployments, func(deployment *appsv1.Deployment) *Finding {
			if deployment.Name != name {
				return nil
			}
			return s.outage(deployment, idle)
		})
	}
}

var extensionIgnored = Rule{
	Code: "extension-ignored", Stage: StagePlatform,
	Meaning: "operator-controller has not acted on the extension's present spec for three minutes.",
	Find: eachSetback(setbackUnseen, func(s *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		return about(kube.RefTo(extension), "operator-controller has not acted on the spec of extension %s yet", extension.Name).
			graced(lastEdit(extension), patienceSchedule).
			try("It handles one extension at a time, so a slow image holds up all. See that it runs, and read its log.", s.controllerLog(operatorController))
	}),
}

func (s *Snapshot) controllerLog(name string) string {
	return cmp.Or(s.logOf(name), advice.Kubectl("get", "deployments", "-A", "--field-selector", "metadata.name="+name))
}
