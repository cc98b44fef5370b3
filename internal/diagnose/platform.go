package diagnose

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// The names of OLM's parts, which all distributions share.
const (
	olmOperator     = "olm-operator"
	catalogOperator = "catalog-operator"
	packageAPI      = "v1.packages.operators.coreos.com"

	operatorController = "operator-controller-controller-manager"
	catalogd           = "catalogd-controller-manager"
)

// withoutController says what stops while one of OLM's Deployments is down.
var withoutController = map[string]string{
	olmOperator:        "no CSV is installed or removed",
	catalogOperator:    "no Subscription, catalog or InstallPlan is acted on",
	operatorController: "no extension is installed, updated or removed",
	catalogd:           "no catalog is loaded, served or removed",
}

var olmAbsent = Rule{
	Code: "olm-absent", Stage: StagePlatform, Shared: true,
	Meaning: "The cluster does not serve OLM v0's API.",
	Find: ifAbsent("v0", v1alpha1.SchemeGroupVersion.WithResource("subscriptions"), func(s *Snapshot) advice.Fix {
		if s.OLM.HasV1 {
			return advice.Do("The cluster has OLM v1. Examine that.", v1Command("debug"))
		}
		return advice.Do("Install OLM, or choose another cluster with --context.", advice.Kubectl("config", "get-contexts"))
	}),
}

// ifAbsent reports that a version of OLM is not installed, and blames its main resource.
func ifAbsent(version string, resource schema.GroupVersionResource, fix func(*Snapshot) advice.Fix) func(*Snapshot) []Finding {
	return once(func(s *Snapshot) *Finding {
		if !s.OLM.Absent {
			return nil
		}
		finding := about(crdRef(resource.GroupResource().String()), "OLM %s is not installed", version)
		finding.Fix = fix(s)
		return finding.because("the cluster does not serve " + resource.GroupVersion().String())
	})
}

var olmDown = Rule{
	Code: "olm-down", Stage: StagePlatform, Shared: true, Needs: []Input{InputOLM},
	Meaning: "`olm-operator` or `catalog-operator` has no available pod.",
	Causes:  causes(subscriptionIgnored, resolutionStalled, planMissing, catalogUnreachable, rolloutIncomplete, csvTerminating, noUpgradePath),
	Find:    eachOutage(olmOperator, catalogOperator),
}

// eachOutage explains those of OLM's own Deployments that are named, and down.
func eachOutage(names ...string) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(only(s.OLM.Deployments, func(d *appsv1.Deployment) bool { return slices.Contains(names, d.Name) && isDown(d) }), s.outage)
	}
}

func isDown(deployment *appsv1.Deployment) bool { return deployment.Status.AvailableReplicas == 0 }

func (s *Snapshot) outage(deployment *appsv1.Deployment) *Finding {
	ref := kube.RefTo(deployment)
	finding := about(ref, "OLM's %s is not running, so %s", deployment.Name, withoutController[deployment.Name])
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
