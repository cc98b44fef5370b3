package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var requirementsUnmet = Rule{Code: "requirements-unmet", Stage: StageCSV, Find: eachCSV(func(csv *v1alpha1.ClusterServiceVersion) *Finding {
	if csv.Status.Reason != v1alpha1.CSVReasonRequirementsNotMet {
		return nil
	}
	finding := aboutCSV(csv, csv.Name+" has unmet requirements", 0)
	finding.Evidence = nil
	finding.Fix.Text = "Provide what is missing, and OLM goes on by itself."
	for _, requirement := range csv.Status.RequirementStatus {
		if requirement.Status == v1alpha1.RequirementStatusReasonPresent {
			continue
		}
		name := requirement.Kind + " " + requirement.Name
		if requirement.Name == "" || requirement.Message == "Native API does not exist" {
			name = olm.API{Group: requirement.Group, Version: requirement.Version, Kind: requirement.Kind}.String()
		}
		finding.Evidence = append(finding.Evidence, name+": "+requirement.Message)
		// A missing API may yet be installed, but the cluster will not get newer while we wait.
		if requirement.Kind == v1alpha1.ClusterServiceVersionKind {
			finding.Patience = patienceBrief
		}
	}
	return finding
})}

var csvFailed = Rule{Code: "csv-failed", Stage: StageCSV, Find: eachCSV(func(csv *v1alpha1.ClusterServiceVersion) *Finding {
	// OLM puts these back to Pending at once, and the other rules name their cause.
	passing := []v1alpha1.ConditionReason{v1alpha1.CSVReasonRequirementsNotMet, v1alpha1.CSVReasonComponentUnhealthy}
	if csv.Status.Phase != v1alpha1.CSVPhaseFailed || slices.Contains(passing, csv.Status.Reason) {
		return nil
	}
	return aboutCSV(csv, fmt.Sprintf("%s has failed: %s", csv.Name, csv.Status.Reason), patienceRetry)
})}

var upgradeVetoed = Rule{Code: "upgrade-vetoed", Stage: StageCSV, Find: eachCSV(func(csv *v1alpha1.ClusterServiceVersion) *Finding {
	if csv.Status.Reason != v1alpha1.CSVReasonOperatorConditionNotUpgradeable {
		return nil
	}
	finding := aboutCSV(csv, fmt.Sprintf("%s waits, because %s reports Upgradeable=False", csv.Name, csv.Spec.Replaces), 0)
	finding.Fix = advice.Do("OLM goes on once the running operator allows it.",
		advice.Kubectl("get", "operatorcondition", csv.Spec.Replaces, "-n", csv.Namespace, "-o", "yaml"))
	return finding
})}

// eachCSV applies a rule to each operator's newest CSV.
func eachCSV(find func(*v1alpha1.ClusterServiceVersion) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		var findings []Finding
		for _, operator := range s.Operators() {
			if operator.CSV() == nil {
				continue
			}
			if finding := find(operator.CSV()); finding != nil {
				finding.Package = operator.Package
				findings = append(findings, *finding)
			}
		}
		return findings
	}
}

func aboutCSV(csv *v1alpha1.ClusterServiceVersion, summary string, patience time.Duration) *Finding {
	return &Finding{Patience: patience, Finding: check.Finding{
		Object: kube.RefTo(csv), Summary: summary, Evidence: []string{csv.Status.Message},
		Fix: advice.Do("Remove the cause, and OLM tries again.", advice.Kubectl("describe", "csv", csv.Name, "-n", csv.Namespace)),
	}}
}
