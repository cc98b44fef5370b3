package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var requirementsUnmet = Rule{
	Code: "requirements-unmet", Stage: StageCSV, Needs: []Input{InputCSVs},
	Meaning: "A CSV lacks something: a newer Kubernetes, an API, a CRD version, a service account or a permission. The evidence names each.",
	Causes:  causes(podsRefused),
	Find: eachCSV(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		if csv.Status.Reason != v1alpha1.CSVReasonRequirementsNotMet {
			return nil
		}
		finding := about(kube.RefTo(csv), "%s has unmet requirements", csv.Name).graced(lastChange(csv), patienceBrief)
		if slices.ContainsFunc(s.InstallPlans, func(p *v1alpha1.InstallPlan) bool {
			return olm.IsUnderWay(p) && slices.Contains(p.Spec.ClusterServiceVersionNames, csv.Name)
		}) {
			// The plan creates the CSV first, and then what it requires.
			finding.graced(lastChange(csv), patienceSchedule)
		}
		var remedies []string
		for _, requirement := range only(csv.Status.RequirementStatus, isUnmet) {
			finding.because(describeRequirement(requirement)...)
			if remedy := remedyFor(requirement); !slices.Contains(remedies, remedy) {
				remedies = append(remedies, remedy)
			}
			// A missing API may yet be installed, but the cluster will not get newer while we wait.
			if requirement.Kind == v1alpha1.ClusterServiceVersionKind {
				finding.hopelessAfter(patienceBrief)
			}
		}
		finding.Evidence = check.Abridge(finding.Evidence)
		return finding.try(strings.Join(append(remedies, "OLM then goes on by itself."), " "), on("describe", kube.RefTo(csv)))
	}),
}

func isUnmet(requirement v1alpha1.RequirementStatus) bool {
	return requirement.Status != v1alpha1.RequirementStatusReasonPresent && requirement.Status != "DeploymentFound"
}

func describeRequirement(requirement v1alpha1.RequirementStatus) []string {
	name := requirement.Kind + " " + requirement.Name
	if requirement.Name == "" || requirement.Message == "Native API does not exist" {
		name = olm.API{Group: requirement.Group, Version: requirement.Version, Kind: requirement.Kind}.String()
	}
	lines := []string{name + ": " + cmp.Or(requirement.Message, string(requirement.Status))}
	for _, rule := range requirement.Dependents {
		if rule.Status != v1alpha1.DependentStatusReasonSatisfied {
			lines = append(lines, requirement.Name+" lacks the "+rule.Message)
		}
	}
	return lines
}

func remedyFor(requirement v1alpha1.RequirementStatus) string {
	switch {
	case requirement.Kind == v1alpha1.ClusterServiceVersionKind:
		return "Upgrade the cluster, or install an older version."
	case strings.Contains(requirement.Message, "owned by another"):
		return "Delete the stale CSV that owns the service account."
	case requirement.Kind == "ServiceAccount":
		return "Restore the service account and its roles, or reinstall the operator."
	case strings.Contains(requirement.Message, "installed alongside"):
		return "Bring the installations that share the CRD to the same version."
	default:
		return "Install what provides the missing API."
	}
}
