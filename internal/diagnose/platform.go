package diagnose

import (
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// The names of OLM's parts, which all distributions share.
const (
	olmOperator     = "olm-operator"
	catalogOperator = "catalog-operator"
	packageAPI      = "v1.packages.operators.coreos.com"
)

var olmAbsent = Rule{
	Code: "olm-absent", Stage: StagePlatform, Shared: true,
	Meaning: "The cluster does not serve OLM v0's API.",
	Find: once(func(s *Snapshot) *Finding {
		if !s.OLM.Absent {
			return nil
		}
		finding := about(kube.Ref{Kind: "CustomResourceDefinition", Name: "subscriptions.operators.coreos.com"}, "OLM v0 is not installed").
			because("the cluster does not serve " + v1alpha1.SchemeGroupVersion.String())
		if s.OLM.HasV1 {
			return finding.try("The cluster has OLM v1. Examine that.", v1Command("debug"))
		}
		return finding.try("Install OLM, or choose another cluster with --context.", advice.Kubectl("config", "get-contexts"))
	}),
}

var olmDown = Rule{
	Code: "olm-down", Stage: StagePlatform, Shared: true, Needs: []Input{InputOLM},
	Meaning: "`olm-operator` or `catalog-operator` has no available pod.",
	Causes:  causes(subscriptionIgnored, resolutionStalled, planMissing, catalogUnreachable, rolloutIncomplete, csvTerminating, noUpgradePath),
	Find: func(s *Snapshot) []Finding {
		return each(s.OLM.Deployments, func(deployment *appsv1.Deployment) *Finding {
			idle := "no Subscription, catalog or InstallPlan is acted on"
			if deployment.Name == olmOperator {
				idle = "no CSV is installed or removed"
			}
			return s.outage(deployment, idle)
		})
	},
}

// outage explains one of OLM's own Deployments, if it has no available pod.
func (s *Snapshot) outage(deployment *appsv1.Deployment, idle string) *Finding {
	if deployment.Status.AvailableReplicas > 0 {
		return nil
	}
	ref := kube.RefTo(deployment)
	finding := about(ref, "OLM's %s is not running, so %s", deployment.Name, idle)
	if kube.WantedReplicas(deployment) == 0 {
		return finding.because("it is scaled to zero").try("Scale it up.", on("scale", ref, "--replicas=1"))
	}
	for _, pod := range podsOf(deployment, s.OLM.Pods) {
		if trouble, stuck := troubleOf(pod); stuck {
			return finding.because(fmt.Sprintf("pod %s: %s", pod.Name, trouble.reason)).because(trouble.evidence...).
				try(trouble.fix.Text, trouble.fix.Commands...)
		}
	}
	return finding.because("none of its pods is available").try("Find out what its pod waits for.", on("describe", ref))
}

var packageServerDown = Rule{
	Code: "package-server-down", Stage: StagePlatform, Shared: true, Needs: []Input{InputAPIServices},
	Meaning: "PackageManifests cannot be listed. Installed operators do not need them, so outside `-A` this is a warning.",
	Find: func(s *Snapshot) []Finding {
		return each(s.DeadAPIServices, func(api APIService) *Finding {
			if api.Name != packageAPI {
				return nil
			}
			finding := about(api.ref(), "OLM's package server does not answer, so packages cannot be listed").because(api.Message).
				try("Repair its pods, or the network path from the API server to them.",
					on("describe", kube.Ref{Kind: "Deployment", Namespace: api.Service.Namespace, Name: "packageserver"}))
			if s.Name != "" {
				finding.Severity = check.Warning
			}
			return finding
		})
	},
}

func (a APIService) ref() kube.Ref { return kube.Ref{Kind: "APIService", Name: a.Name} }
