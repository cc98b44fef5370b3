package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var danglingAnnotation = Rule{
	Code: "dependency-annotation-dangling", Stage: StageResolution, Needs: []Input{InputPlans},
	Meaning: "A Subscription, often one restored from a backup, claims to come from an InstallPlan that is gone. OLM silently skips the namespace.",
	Causes:  causes(subscriptionIgnored, resolutionFailed, resolutionStalled),
	Find: eachSubscription(func(s *Snapshot, subscription *v1alpha1.Subscription) *Finding {
		name, ref := subscription.Annotations[olm.GeneratedByAnnotation], kube.RefTo(subscription)
		if name == "" || subscription.Status.InstallPlanRef != nil || subscription.Status.Install != nil || withName(s.InstallPlans, name) != nil {
			return nil
		}
		return about(ref, "Subscription %s claims to come from InstallPlan %s, which does not exist", ref.Name, name).
			because(fmt.Sprintf("it has the annotation %s, and OLM resolves nothing in the namespace until it finds that plan", olm.GeneratedByAnnotation)).
			try("Remove the annotation.", on("annotate", ref, olm.GeneratedByAnnotation+"-"))
	}),
}

var boundToCopy = Rule{
	Code: "subscription-bound-to-copy", Stage: StageResolution, Needs: []Input{InputCSVs},
	Meaning: "A Subscription takes the copy of another namespace's CSV for its own, so nothing runs for it.",
	Causes:  causes(csvMissing, planFailed),
	Find: eachSubscribed(func(s *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		for _, copied := range s.Copies {
			if copied.Namespace == s.Name && copied.Name == subscription.Status.InstalledCSV && operator.CSV() == nil {
				return about(kube.RefTo(subscription), "Subscription %s is bound to a copy of %s, and installs nothing", subscription.Name, copied.Name).
					because(fmt.Sprintf("the operator runs in namespace %q, and already watches this one", copied.From)).
					try("Delete this Subscription.", on("delete", kube.RefTo(subscription)))
			}
		}
		return nil
	}),
}

var subscriptionDuplicate = Rule{
	Code: "subscription-duplicate", Stage: StageResolution,
	Meaning: "One package has several Subscriptions in a namespace.",
	Causes:  causes(csvOrphaned, providedTwice),
	Find: func(s *Snapshot) []Finding {
		return each(s.operators, func(operator olm.Operator) *Finding {
			if len(operator.Subscriptions) < 2 {
				return nil
			}
			refs := mapped(slices.SortedStableFunc(slices.Values(operator.Subscriptions), func(a, b *v1alpha1.Subscription) int {
				// One that has installed something comes first, and then the oldest.
				return cmp.Or(cmp.Compare(b.Status.InstalledCSV, a.Status.InstalledCSV), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
			}), func(subscription *v1alpha1.Subscription) kube.Ref { return kube.RefTo(subscription) })
			finding := about(refs[1], "package %s has %d Subscriptions in namespace %q", operator.Package, len(refs), s.Name).
				because(mapped(operator.Subscriptions, func(sub *v1alpha1.Subscription) string {
					return fmt.Sprintf("%s: channel %s of catalog %s", sub.Name, cmp.Or(sub.Spec.Channel, "(default)"), olm.CatalogOf(sub))
				})...).
				try("Delete all but one; the operator keeps running. This keeps "+refs[0].Name+".", mapped(refs[1:], func(ref kube.Ref) string { return on("delete", ref) })...)
			if s.resolverMessage() == "" {
				finding.Severity, finding.Package = check.Warning, operator.Package
			}
			return finding
		})
	},
}

var csvOrphaned = Rule{
	Code: "csv-orphaned", Stage: StageResolution, Needs: []Input{InputCSVs}, Repair: AdoptCSV,
	Meaning: "A CSV that no Subscription claims stands in the way, most often because its Subscription was deleted and created again.",
	Causes:  causes(resolutionFailed, ownerConflict, csvUnsubscribed),
	Find: func(s *Snapshot) []Finding {
		message := s.resolverMessage()
		return each(s.orphansIn(message), func(operator olm.Operator) *Finding {
			csv, subscription := operator.CSV(), operator.Subscription()
			if subscription == nil {
				return about(kube.RefTo(csv), "%s has no Subscription, and conflicts with what another Subscription needs", csv.Name).because(message).
					try("Remove it, keeping its data, or remove the Subscription that the message names.", s.uninstallKeepingData(operator.Package))
			}
			return about(kube.RefTo(csv), "%s is installed, but Subscription %s does not know that it is its own", csv.Name, subscription.Name).
				because(message).graced(subscription.CreationTimestamp.Time, patienceBrief).
				try("Record the CSV in the Subscription's status. The operator keeps running.").
				repairedBy(Repair{Subscription: subscription, CSV: csv.Name})
		})
	},
}

var subscriptionIgnored = Rule{
	Code: "subscription-ignored", Stage: StageApproval, Needs: []Input{InputCSVs},
	Meaning: "OLM has made no InstallPlan for a new Subscription, and no object says why. One cause is an old Job with the name of the unpack Job.",
	Find: eachSubscribed(func(s *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		if operator.CSV() != nil || subscription.Status.CurrentCSV != "" {
			return nil
		}
		finding := about(kube.RefTo(subscription), "OLM has made no InstallPlan for %s", operator.Package).graced(subscription.CreationTimestamp.Time, patienceSchedule)
		switch {
		case subscription.Status.LastUpdated.IsZero():
			finding.because("the Subscription has no status").graced(subscription.CreationTimestamp.Time, patienceStartup)
		case holds(subscription, v1alpha1.SubscriptionBundleUnpacking):
			finding.because("a bundle is being unpacked")
		}
		return finding.try(`Read the catalog operator's log. If it says that a Job "already exists", delete that Job.`, s.logOf(catalogOperator))
	}),
}

func holds(subscription *v1alpha1.Subscription, kind v1alpha1.SubscriptionConditionType) bool {
	return subscription.Status.GetCondition(kind).Status == corev1.ConditionTrue
}

// firstWith finds one of the conditions that OLM writes on every Subscription of a namespace.
func (s *Snapshot) firstWith(kind v1alpha1.SubscriptionConditionType) (*v1alpha1.Subscription, v1alpha1.SubscriptionCondition) {
	for _, subscription := range s.Subscriptions {
		if subscription.Spec != nil && holds(subscription, kind) {
			return subscription, subscription.Status.GetCondition(kind)
		}
	}
	return nil, v1alpha1.SubscriptionCondition{}
}
