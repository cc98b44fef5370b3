package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var packageNotFound = Rule{
	Code: "package-not-found", Stage: StageResolution,
	Meaning: "A Subscription names a package that its catalog does not have.",
	Causes:  causes(resolutionFailed),
	Find: eachSubscription(func(s *Snapshot, subscription *v1alpha1.Subscription) *Finding {
		pkg, ref := subscription.Spec.Package, kube.RefTo(subscription)
		if !s.resolverSays("no operators found in package %s in the catalog referenced by subscription %s", pkg, ref.Name) {
			return nil
		}
		others := only(s.Offers, func(offer Offer) bool { return offer.catalog() == olm.CatalogOf(subscription) })
		return about(ref, "Subscription %s asks for package %q, which catalog %s does not have", ref.Name, pkg, olm.CatalogOf(subscription)).
			because(advice.DidYouMean(pkg, mapped(others, func(offer Offer) string { return offer.Package })),
				advice.List("offered by", mapped(s.catalogsOffering(pkg), types.NamespacedName.String)), s.resolverMessage()).
			try("Correct spec.name or spec.source, or delete the Subscription.", on("edit", ref))
	}),
}

var channelNotFound = Rule{
	Code: "channel-not-found", Stage: StageResolution,
	Meaning: "A Subscription follows a channel that its package does not have, or no longer has.",
	Causes:  causes(resolutionFailed),
	Find: eachSubscription(func(s *Snapshot, subscription *v1alpha1.Subscription) *Finding {
		spec, ref, offer := subscription.Spec, kube.RefTo(subscription), s.offerTo(subscription)
		if !s.resolverSays("no operators found in channel %s of package %s in the catalog referenced by subscription %s", spec.Channel, spec.Package, ref.Name) {
			return nil
		}
		finding := about(ref, "Subscription %s follows channel %q, which package %s does not have", ref.Name, spec.Channel, spec.Package).
			because(advice.List("channels", mapped(offer.Channels, func(c Channel) string { return c.Name })), s.resolverMessage())
		switch installed := subscription.Status.InstalledCSV; {
		case installed != "":
			return finding.because(advice.List(installed+" is in", offer.channelsWith(installed))).
				try("Choose a channel with a path from the installed version.", on("edit", ref))
		case offer.DefaultChannel != "":
			return finding.try("Choose another, such as the default one.", mergePatch(ref, fmt.Sprintf(`{"spec":{"channel":%q}}`, offer.DefaultChannel)))
		default:
			return finding.try("Correct spec.channel.", on("edit", ref))
		}
	}),
}

var startingCSVNotFound = Rule{
	Code: "starting-csv-not-found", Stage: StageResolution,
	Meaning: "A Subscription's `startingCSV` is not in its channel.",
	Causes:  causes(resolutionFailed),
	Find: eachSubscription(func(s *Snapshot, subscription *v1alpha1.Subscription) *Finding {
		spec, ref := subscription.Spec, kube.RefTo(subscription)
		if !s.resolverSays("no operators found with name %s in channel %s of package %s in the catalog referenced by subscription %s", spec.StartingCSV, spec.Channel, spec.Package, ref.Name) {
			return nil
		}
		return about(ref, "Subscription %s starts at %s, which is not in its channel", ref.Name, spec.StartingCSV).
			because(advice.List("the channel has", s.channelOf(subscription).Entries),
				advice.List("it is in channel", s.offerTo(subscription).channelsWith(spec.StartingCSV)), s.resolverMessage()).
			try("Correct spec.startingCSV, which takes the name of a CSV and not a version.", on("edit", ref))
	}),
}

var providedTwice = Rule{
	Code: "provider-conflict", Stage: StageResolution,
	Meaning: "The Subscriptions call for two providers of one API, or two versions of one package.",
	Causes:  causes(resolutionFailed),
	Find: eachClause(` (?:provide (\S+ \([^)]*\))|originate from (package [^\s,]+))`, func(s *Snapshot, match []string) *Finding {
		if len(s.orphansIn(s.resolverMessage())) > 0 {
			return nil // The second provider is the orphan.
		}
		return about(s.culprit(), "two operators in namespace %q would provide %s, and OLM allows one", s.Name, cmp.Or(match[1], match[2])).
			try("Remove one of the Subscriptions that the message names, or move it to a channel that fits.", advice.Plugin("list", "-o", "wide", "-n", s.Name))
	}),
}

var bundleBarred = Rule{
	Code: "bundle-barred", Stage: StageResolution,
	Meaning: "The only bundle that fits has the property `olm.deprecated`, which forbids installing it.",
	Causes:  causes(dependencyUnavailable),
	Find: eachClause(`bundle (?:\S*/)?(\S+) is deprecated`, func(s *Snapshot, match []string) *Finding {
		return about(s.culprit(), "the catalog forbids installing %s", match[1]).
			try("Choose another version or channel.", advice.Kubectl("edit", "subscriptions.operators.coreos.com", "-n", s.Name))
	}),
}

var dependencyUnavailable = Rule{
	Code: "dependency-unavailable", Stage: StageResolution,
	Meaning: "A bundle depends on a package or an API that no catalog in sight can supply.",
	Causes:  causes(resolutionFailed),
	Find: eachClause(`bundle (\S+) requires an operator (providing an API with group: \S*, version: \S+, kind: [^\s,]+|[^,]+)`, func(s *Snapshot, match []string) *Finding {
		return about(s.culprit(), "%s needs an operator %s, and OLM finds none that it may install", match[1], match[2]).
			try("Add a catalog that has it. If it is installed, switch it to a channel with a version that fits: OLM will not.",
				advice.Plugin("list", "-o", "wide", "-n", s.Name), advice.Kubectl("get", "catalogsources", "-A"))
	}),
}

var channelBroken = Rule{
	Code: "channel-broken", Stage: StageResolution,
	Meaning: "A channel's upgrade graph has no head, several heads or a cycle.",
	Causes:  causes(resolutionFailed),
	Find: eachClause(`(?:no channel heads|a cycle exists|a unique replacement chain|no replacement chains).*? in channel "([^"]*)" of package "([^"]*)"`, func(s *Snapshot, match []string) *Finding {
		return about(s.ref(), "the upgrade graph of channel %q of package %s is broken", match[1], match[2]).
			try("Rebuild the catalog so that the channel has one head. If it is a mirror, its filter has probably dropped a bundle.", advice.Kubectl("get", "catalogsources", "-A"))
	}),
}

var resolutionFailed = Rule{
	Code: "resolution-failed", Stage: StageResolution, Needs: []Input{InputCSVs},
	Meaning: "OLM cannot resolve the namespace. It stands alone only when no other rule understands the message.",
	Causes:  causes(subscriptionIgnored, noUpgradePath),
	Find: once(func(s *Snapshot) *Finding {
		if s.resolverMessage() == "" {
			return nil
		}
		return about(s.ref(), "OLM cannot resolve the Subscriptions of namespace %q", s.Name).because(s.resolverMessage()).hopelessAfter(patienceRetry).
			try("Repair or remove what the message names. One broken Subscription or catalog blocks the whole namespace.",
				advice.Kubectl("get", "subscriptions.operators.coreos.com,catalogsources", "-n", s.Name))
	}),
}

var resolutionStalled = Rule{
	Code: "resolution-stalled", Stage: StageApproval, Severity: check.Warning, Needs: []Input{InputCSVs, InputOffers}, Repair: RestartResolution,
	Meaning: "After an upgrade OLM has not resolved again, although the channel goes on.",
	Causes:  causes(noUpgradePath),
	Find: eachSubscribed(func(s *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		message := subscription.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Message
		upgrading := slices.ContainsFunc(s.operators, func(other olm.Operator) bool { return len(other.CSVs) > 1 })
		if upgrading || !s.isEchoOfUpgrade(message) || !s.restsBehindHead(operator) {
			return nil
		}
		return about(kube.RefTo(subscription), "OLM has not looked for the next upgrade of %s", operator.Package).
			because("the head of its channel is "+s.channelOf(subscription).Head, "the last attempt failed while two versions coexisted: "+message).
			graced(lastChange(operator.CSV()), patienceBrief).
			try("Any change to the Subscription makes OLM resolve again.").repairedBy(Repair{Subscription: subscription})
	}),
}
