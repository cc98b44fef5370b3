package diagnose

import (
	"cmp"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

var planFailed = Rule{Code: "install-plan-failed", Stage: StagePlan, Find: func(s *Snapshot) []Finding {
	var findings []Finding
	for _, operator := range s.Operators() {
		subscription := operator.Subscription()
		if subscription == nil {
			continue
		}
		plan := s.ApprovedPlan(subscription, subscription.Status.CurrentCSV)
		if plan == nil || plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete {
			continue
		}
		finding := Finding{Package: operator.Package, Finding: check.Finding{
			Object:   kube.RefTo(plan),
			Evidence: []string{cmp.Or(plan.Status.GetCondition(v1alpha1.InstallPlanInstalled).Message, plan.Status.Message)},
			Fix: advice.Do("Remove the cause. OLM retries for a minute; after that, uninstall, keeping the data, and install again.",
				advice.Plugin("uninstall", operator.Package, "--operand-strategy=ignore", "-n", s.Name)),
		}}
		switch {
		case plan.Status.Phase == v1alpha1.InstallPlanPhaseFailed:
			finding.Summary, finding.Patience = fmt.Sprintf("InstallPlan %s has failed", plan.Name), patienceFinal
		case plan.Status.Message != "":
			finding.Summary, finding.Patience = fmt.Sprintf("OLM cannot carry out InstallPlan %s", plan.Name), patienceStartup
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}}

// OLM does not replace a deleted CSV, and reports no error either.
var csvMissing = Rule{Code: "csv-missing", Stage: StagePlan, Find: func(s *Snapshot) []Finding {
	var findings []Finding
	for _, operator := range s.Operators() {
		subscription := operator.Subscription()
		if subscription == nil || subscription.Status.InstalledCSV == "" || operator.CSV() != nil {
			continue
		}
		findings = append(findings, Finding{Package: operator.Package, Patience: patienceBrief, Finding: check.Finding{
			Object:  kube.RefTo(subscription),
			Summary: fmt.Sprintf("the installed CSV %s has been deleted", subscription.Status.InstalledCSV),
			Fix: advice.Do("Uninstall, keeping the data, and install the same version again.",
				advice.Plugin("uninstall", operator.Package, "--operand-strategy=ignore", "-n", s.Name),
				advice.Plugin("install", operator.Package, "--version", subscription.Status.InstalledCSV, "-n", s.Name)),
		}})
	}
	return findings
}}
