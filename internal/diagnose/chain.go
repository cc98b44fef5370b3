package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Chain is the way from an operator's catalog to its pods.
type Chain struct {
	Package   string `json:"package"`
	Namespace string `json:"namespace"`
	// Extension names the ClusterExtension, under OLM v1.
	Extension string `json:"extension,omitempty"`
	// Sound is set when the operator runs and no link is broken.
	Sound bool   `json:"sound"`
	Links []Link `json:"links"`
}

// Link is one object of a chain. It has no name if it does not exist, or could not be read.
type Link struct {
	Object kube.Ref `json:"object"`
	State  string   `json:"state"`
	Health Health   `json:"health"`
}

// Health sums up a link's state.
type Health string

// The kinds of health.
const (
	Healthy Health = "healthy"
	Waiting Health = "waiting"
	Broken  Health = "broken"
	Absent  Health = "absent"
	Unknown Health = "unknown"
)

// chains returns the chain of a part's extension, or those of its operators: all, unless packages are named.
func (s *Snapshot) chains(packages []string, blamed sets.Set[kube.Ref]) (chains []Chain) {
	if s.extension != nil {
		return []Chain{s.extensionChain(blamed)}
	}
	for _, operator := range s.operators {
		if len(packages) == 0 || slices.Contains(packages, operator.Package) {
			chains = append(chains, s.operatorChain(operator, blamed))
		}
	}
	return chains
}

func (s *Snapshot) operatorChain(operator olm.Operator, blamed sets.Set[kube.Ref]) Chain {
	links := blame(slices.Concat(
		s.orNone(v1alpha1.CatalogSourceKind, s.catalogLinks(operator.Subscription())),
		s.orNone(v1alpha1.SubscriptionKind, mapped(operator.Subscriptions, subscriptionLink)),
		s.orNone(v1alpha1.InstallPlanKind, s.planLinks(operator.Subscription()), InputPlans),
		s.orNone(v1alpha1.ClusterServiceVersionKind, mapped(operator.CSVs, csvLink), InputCSVs),
		s.workloadLinks(s.deploymentsOf(operator)),
	), blamed)
	sound := operator.Running() && !slices.ContainsFunc(links, func(link Link) bool { return link.Health == Broken })
	return Chain{Package: operator.Package, Namespace: s.Name, Sound: sound, Links: links}
}

func (s *Snapshot) workloadLinks(deployments []*appsv1.Deployment) []Link {
	var pods []*corev1.Pod
	for _, deployment := range deployments {
		pods = append(pods, podsOf(deployment, s.Pods)...)
	}
	return slices.Concat(
		s.orNone("Deployment", mapped(deployments, deploymentLink), InputCSVs, InputDeployments),
		s.orNone("Pod", mapped(pods, podLink), InputCSVs, InputDeployments, InputPods),
	)
}

func blame(links []Link, blamed sets.Set[kube.Ref]) []Link {
	for i, link := range links {
		if link.Object.Name != "" && blamed.Has(link.Object) {
			links[i].Health = Broken
		}
	}
	return links
}

func (s *Snapshot) orNone(kind string, links []Link, inputs ...Input) []Link {
	switch {
	case len(links) > 0:
		return links
	case s.whyUnread(inputs...) != "":
		return []Link{{Object: kube.Ref{Kind: kind}, State: "not readable", Health: Unknown}}
	default:
		return []Link{{Object: kube.Ref{Kind: kind}, State: "none", Health: Absent}}
	}
}

func linkTo(object kube.Ref, state string, healthy bool) Link {
	if healthy {
		return Link{Object: object, State: state, Health: Healthy}
	}
	return Link{Object: object, State: state, Health: Waiting}
}

func (s *Snapshot) catalogLinks(subscription *v1alpha1.Subscription) []Link {
	if subscription == nil {
		return nil
	}
	key := olm.CatalogOf(subscription)
	ref := Catalog{Namespace: key.Namespace, Name: key.Name}.ref()
	switch source, exists := s.catalog(key); {
	case s.OLM.GlobalNamespace != "" && !s.sees(key.Namespace):
		return []Link{{Object: ref, State: "out of sight", Health: Broken}}
	case exists:
		return []Link{linkTo(ref, cmp.Or(source.State, "not connected"), source.State == olm.Connected)}
	case s.hasAllCatalogsOf(key.Namespace):
		return []Link{{Object: ref, State: "not found", Health: Broken}}
	default:
		return []Link{{Object: ref, State: "not readable", Health: Unknown}}
	}
}

func subscriptionLink(subscription *v1alpha1.Subscription) Link {
	state := fmt.Sprintf("%s, channel %s, %s", cmp.Or(string(subscription.Status.State), "unresolved"),
		cmp.Or(subscription.Spec.Channel, "(default)"), subscription.GetInstallPlanApproval())
	return linkTo(kube.RefTo(subscription), state, subscription.Status.InstalledCSV != "")
}

func (s *Snapshot) planLinks(subscription *v1alpha1.Subscription) []Link {
	if subscription == nil {
		return nil
	}
	current := s.ApprovedPlan(subscription, subscription.Status.CurrentCSV)
	if ref := subscription.Status.InstallPlanRef; current == nil && ref != nil {
		current = withName(s.InstallPlans, ref.Name)
	}
	if current == nil {
		return nil
	}
	state := cmp.Or(string(current.Status.Phase), "new") + ", for " + strings.Join(current.Spec.ClusterServiceVersionNames, ", ")
	return []Link{linkTo(kube.RefTo(current), state, current.Status.Phase == v1alpha1.InstallPlanPhaseComplete)}
}

func csvLink(csv *v1alpha1.ClusterServiceVersion) Link {
	switch {
	case csv.DeletionTimestamp != nil:
		return linkTo(kube.RefTo(csv), "Terminating", false)
	case csv.Status.Phase == v1alpha1.CSVPhaseSucceeded || csv.Status.Reason == "":
		return linkTo(kube.RefTo(csv), phaseOf(csv), csv.Status.Phase == v1alpha1.CSVPhaseSucceeded)
	default:
		return linkTo(kube.RefTo(csv), fmt.Sprintf("%s, %s", csv.Status.Phase, csv.Status.Reason), false)
	}
}

func deploymentLink(deployment *appsv1.Deployment) Link {
	available, wanted := deployment.Status.AvailableReplicas, kube.WantedReplicas(deployment)
	return linkTo(kube.RefTo(deployment), fmt.Sprintf("%d/%d available", available, wanted), available >= wanted)
}

func podLink(pod *corev1.Pod) Link { return linkTo(kube.RefTo(pod), stateOf(pod), kube.IsReady(pod)) }
