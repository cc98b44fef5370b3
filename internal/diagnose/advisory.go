package diagnose

import (
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var noUpgradePath = Rule{
	Code: "no-upgrade-path", Stage: StageAdvisory, Severity: check.Warning, Needs: []Input{InputCSVs, InputOffers},
	Meaning: "The channel has another head, but OLM proposes no upgrade: no edge leads on, or a dependency holds the operator back.",
	Find: eachSubscribed(func(s *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		if !s.restsBehindHead(operator) || holds(subscription, v1alpha1.SubscriptionResolutionFailed) {
			return nil
		}
		csv, channel := operator.CSV(), s.channelOf(subscription)
		finding := about(kube.RefTo(subscription), "OLM proposes no upgrade from %s, although the head of channel %s is %s", csv.Name, channel.Name, channel.Head).
			graced(lastChange(csv), patienceStartup)
		if s.isOutOfReach(subscription, csv.Name) {
			finding.because("the installed version is not in that channel", advice.List("it is in", s.offerTo(subscription).channelsWith(csv.Name)))
		}
		for _, other := range s.operators {
			if other.CSV() != nil && other.Package != operator.Package && other.Traits().Needs(operator.Traits()) {
				finding.because(other.CSV().Name + " depends on it, and may need this very version")
			}
		}
		return finding.try("See what stands in the way. Another channel may lead on; if none does, reinstall, keeping the data.",
			advice.Plugin("upgrade", operator.Package, "--dry-run", "-n", s.Name))
	}),
}

var csvUnsubscribed = Rule{
	Code: "csv-unsubscribed", Stage: StageAdvisory, Severity: check.Warning, Needs: []Input{InputCSVs},
	Meaning: "An operator from a catalog has lost its Subscription, and gets no upgrades.",
	Find: eachOperator(func(s *Snapshot, operator olm.Operator) *Finding {
		csv := operator.CSV()
		if operator.Subscription() != nil || csv.DeletionTimestamp != nil || olm.TraitsOf(csv).Package == "" {
			return nil
		}
		return about(kube.RefTo(csv), "%s has no Subscription, and gets no upgrades", csv.Name).graced(csv.CreationTimestamp.Time, patienceBrief).
			try("Create the Subscription again, and --fix adopts the CSV without a restart. Or reinstall, keeping the data.",
				s.uninstallKeepingData(operator.Package),
				advice.Plugin("install", operator.Package, "--version", csv.Name, "-n", s.Name))
	}),
}

var clusterUpgradeBlocked = Rule{
	Code: "cluster-upgrade-blocked", Stage: StageAdvisory, Severity: check.Warning, Needs: []Input{InputCSVs, InputOpenShift},
	Meaning: "An operator's `olm.maxOpenShiftVersion` keeps OpenShift from its next minor release.",
	Find: eachCSV(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		running, err := semver.ParseTolerant(s.OLM.OpenShift)
		limits := openShiftLimits(csv)
		if err != nil || len(limits) == 0 {
			return nil
		}
		finding := about(kube.RefTo(csv), "%s keeps OpenShift from upgrading past %d.%d", csv.Name, running.Major, running.Minor).
			because(advice.List(maxOpenShiftVersion, limits)).
			try("Upgrade or uninstall the operator first.", advice.Plugin("upgrade", s.PackageOf(csv), "--dry-run", "-n", s.Name))
		switch limit, err := semver.ParseTolerant(limits[0]); {
		case err != nil || len(limits) > 1:
			return finding.because("an invalid or repeated value blocks every minor upgrade")
		case limit.LT(semver.Version{Major: running.Major, Minor: running.Minor + 1}):
			return finding
		default:
			return nil
		}
	}),
}

var deprecated = Rule{
	Code: "deprecated", Stage: StageAdvisory, Severity: check.Warning,
	Meaning: "The publisher has deprecated the package, the channel or the installed version.",
	Find: eachSubscribed(func(_ *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		var notices []string
		for _, kind := range []v1alpha1.SubscriptionConditionType{
			v1alpha1.SubscriptionPackageDeprecated, v1alpha1.SubscriptionChannelDeprecated, v1alpha1.SubscriptionBundleDeprecated,
		} {
			if holds(subscription, kind) {
				notices = append(notices, subscription.Status.GetCondition(kind).Message)
			}
		}
		return deprecation(kube.RefTo(subscription), operator.Package, notices)
	}),
}

var extensionDeprecated = Rule{
	Code: deprecated.Code, Stage: StageAdvisory, Severity: check.Warning, Meaning: deprecated.Meaning,
	Find: eachExtension(func(_ *Snapshot, extension *ocv1.ClusterExtension) *Finding {
		var notices []string
		for _, kind := range []string{ocv1.TypePackageDeprecated, ocv1.TypeChannelDeprecated, ocv1.TypeBundleDeprecated} {
			if condition := olm.Current(extension, extension.Status.Conditions, kind); condition != nil && condition.Status == metav1.ConditionTrue {
				notices = append(notices, condition.Message)
			}
		}
		return deprecation(kube.RefTo(extension), olm.PackageOf(extension), notices)
	}),
}

func deprecation(object kube.Ref, pkg string, notices []string) *Finding {
	if len(notices) == 0 {
		return nil
	}
	return about(object, "%s, its channel or its version is deprecated", pkg).because(notices...).try("Follow the publisher's advice. The operator keeps running.")
}

const maxOpenShiftVersion = "olm.maxOpenShiftVersion"

// openShiftLimits reads values that publishers write as strings or as numbers.
func openShiftLimits(csv *v1alpha1.ClusterServiceVersion) []string {
	limits := only(readProperties(csv.Annotations[olm.PropertiesAnnotation]), func(p olm.Property) bool { return p.Type == maxOpenShiftVersion })
	return mapped(limits, func(p olm.Property) string { return strings.Trim(string(p.Value), `"`) })
}
