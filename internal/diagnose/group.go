package diagnose

import (
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var groupMissing = Rule{
	Code: "operator-group-missing", Stage: StageGroup, Needs: []Input{InputGroups}, Repair: CreateGroup,
	Meaning: "The namespace has operators but no OperatorGroup. OLM gives up on it, and no Subscription says so.",
	Causes:  causes(subscriptionIgnored, csvFailed, resolutionStalled, noUpgradePath),
	Find: once(func(s *Snapshot) *Finding {
		if len(s.Groups) > 0 || len(s.operators) == 0 {
			return nil
		}
		return about(s.ref(), "namespace %q has no OperatorGroup, and OLM needs exactly one", s.Name).
			try("Create one that its operators support.").hopelessAfter(patienceRetry).repairedBy(Repair{})
	}),
}

var groupMultiple = Rule{
	Code: "operator-group-multiple", Stage: StageGroup, Needs: []Input{InputGroups},
	Meaning: "The namespace has several OperatorGroups, which stops all of its operators.",
	Causes:  groupMissing.Causes,
	Find: once(func(s *Snapshot) *Finding {
		if len(s.Groups) < 2 {
			return nil
		}
		groups := slices.SortedStableFunc(slices.Values(s.Groups), func(a, b *operatorsv1.OperatorGroup) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		})
		return about(s.ref(), "namespace %q has %d OperatorGroups, and OLM needs exactly one", s.Name, len(groups)).
			because(mapped(groups, describeGroup)...).hopelessAfter(patienceRetry).
			try("Delete all but one. This keeps the oldest, "+groups[0].Name+".",
				mapped(groups[1:], func(group *operatorsv1.OperatorGroup) string { return on("delete", kube.RefTo(group)) })...)
	}),
}

var groupAccountMissing = Rule{
	Code: "operator-group-account-missing", Stage: StageGroup, Needs: []Input{InputGroups},
	Meaning: "The OperatorGroup installs as a service account that does not exist.",
	Causes:  causes(planFailed, subscriptionIgnored),
	Find: soleGroup(func(_ *Snapshot, group *operatorsv1.OperatorGroup) *Finding {
		condition := meta.FindStatusCondition(group.Status.Conditions, operatorsv1.OperatorGroupServiceAccountCondition)
		if condition == nil || condition.Status != metav1.ConditionTrue || group.Spec.ServiceAccountName == "" {
			return nil
		}
		account := kube.Ref{Kind: "ServiceAccount", Namespace: group.Namespace, Name: group.Spec.ServiceAccountName}
		return about(kube.RefTo(group), "OperatorGroup %s installs as service account %s, which does not exist", group.Name, account.Name).
			because(condition.Message).try("Create it, and grant it what the operators need.", on("create", account))
	}),
}

var groupSelectsNothing = Rule{
	Code: "operator-group-selects-nothing", Stage: StageGroup, Needs: []Input{InputGroups},
	Meaning: "The OperatorGroup's selector matches no namespace.",
	Causes:  causes(csvFailed),
	Find: soleGroup(func(s *Snapshot, group *operatorsv1.OperatorGroup) *Finding {
		if scope := olm.ScopeOf(group); scope.All || len(scope.Targets) > 0 || len(s.operators) == 0 {
			return nil
		}
		return about(kube.RefTo(group), "OperatorGroup %s selects no namespace", group.Name).
			because("selector: "+metav1.FormatLabelSelector(group.Spec.Selector)).graced(group.CreationTimestamp.Time, patienceBrief).
			try("Label a namespace to match, or change the selector.", on("edit", kube.RefTo(group)))
	}),
}

var modeUnsupported = Rule{
	Code: "install-mode-unsupported", Stage: StageGroup, Needs: []Input{InputCSVs, InputGroups},
	Meaning: "The operator cannot watch the namespaces that its OperatorGroup targets.",
	Causes:  causes(csvFailed),
	Find: eachFailure(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		if len(s.Groups) != 1 {
			return nil
		}
		mismatches := check.InstallMode(csv, olm.ScopeOf(s.Groups[0]))
		if len(mismatches) == 0 {
			return nil
		}
		return about(kube.RefTo(csv), "%s", mismatches[0].Summary).because(mismatches[0].Evidence...).
			try("Change the group's targets, which all operators of the namespace share, or install this one elsewhere.", on("edit", kube.RefTo(s.Groups[0])))
	}, v1alpha1.CSVReasonUnsupportedOperatorGroup),
}

var groupsOverlap = Rule{
	Code: "operator-groups-overlap", Stage: StageGroup, Needs: []Input{InputCSVs}, Uses: []Input{InputOtherGroups},
	Meaning: "An operator in another namespace provides the same API to some of the same namespaces.",
	Causes:  causes(csvFailed),
	Find: eachFailure(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		finding := about(kube.RefTo(csv), "%s provides an API that another installation already provides to the same namespaces", csv.Name)
		for _, rival := range s.OtherGroups {
			provided := strings.Split(rival.Annotations[operatorsv1.OperatorGroupProvidedAPIsAnnotationKey], ",")
			for _, api := range olm.OwnedAPIs(csv) {
				if rival.Namespace != csv.Namespace && slices.Contains(provided, api.String()) && olm.ScopeOf(rival).Overlaps(olm.ScopeOfCSV(csv)) {
					finding.because(fmt.Sprintf("%s (%s) provides %s", kube.RefTo(rival), olm.ScopeOf(rival), api))
				}
			}
		}
		return finding.try("Uninstall one of the two, or give their OperatorGroups separate targets.", advice.Plugin("list", "-A"))
	}, v1alpha1.CSVReasonInterOperatorGroupOwnerConflict),
}

var groupStatic = Rule{
	Code: "operator-group-static", Stage: StageGroup, Needs: []Input{InputCSVs, InputGroups},
	Meaning: "The OperatorGroup has `staticProvidedAPIs`, and the operator's APIs are not among them.",
	Causes:  causes(csvFailed),
	Find: eachFailure(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		if len(s.Groups) != 1 {
			return nil
		}
		group := s.Groups[0]
		return about(kube.RefTo(group), "OperatorGroup %s has a fixed list of APIs, which %s would change", group.Name, csv.Name).
			because(advice.List("the operator provides", mapped(olm.OwnedAPIs(csv), olm.API.String))).
			try("Install the operator in another namespace. Or, if the group is yours, let its list change.",
				mergePatch(kube.RefTo(group), `{"spec":{"staticProvidedAPIs":false}}`))
	}, v1alpha1.CSVReasonCannotModifyStaticOperatorGroupProvidedAPIs),
}

func soleGroup(find func(*Snapshot, *operatorsv1.OperatorGroup) *Finding) func(*Snapshot) []Finding {
	return once(func(s *Snapshot) *Finding {
		if len(s.Groups) != 1 {
			return nil
		}
		return find(s, s.Groups[0])
	})
}

func describeGroup(group *operatorsv1.OperatorGroup) string {
	return fmt.Sprintf("%s: %s", group.Name, olm.ScopeOf(group))
}
