package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var csvMissing = Rule{
	Code: "csv-missing", Stage: StagePlan, Needs: []Input{InputCSVs, InputPlans}, Repair: RestoreCSV,
	Meaning: "The installed CSV has been deleted. OLM neither replaces it nor reports an error.",
	Causes:  causes(planMissing, planStale, approvalNeeded, approvalInherited, rolloutIncomplete),
	Find: eachSubscribed(func(s *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		lost := subscription.Status.InstalledCSV
		// A newest CSV that is being replaced has lost its successor.
		var predecessor string
		if csv := operator.CSV(); csv != nil && csv.Name != lost && csv.Status.Phase == v1alpha1.CSVPhaseReplacing {
			predecessor = csv.Name
		}
		if lost == "" || (operator.CSV() != nil && predecessor == "") {
			return nil
		}
		if approved := s.ApprovedPlan(subscription, lost); approved != nil && olm.IsUnderWay(approved) {
			return nil // It creates the CSV again.
		}
		finding := about(kube.RefTo(subscription), "the installed CSV %s has been deleted", lost).
			because("the Subscription still records it, so OLM does not install it again").hopelessAfter(patienceBrief)
		if s.isOutOfReach(subscription, lost) {
			return finding.because("its channel no longer has that version").
				try("Uninstall, keeping the data, and install a version that can take it over.", s.uninstallKeepingData(operator.Package))
		}
		return finding.try("Restore the same version. Deleting InstallPlans by hand could downgrade it.").
			repairedBy(Repair{Subscription: subscription, CSV: lost, Predecessor: predecessor, Plans: s.waitingPlans(operator.Package)})
	}),
}

var planMissing = Rule{
	Code: "install-plan-missing", Stage: StageApproval, Needs: []Input{InputCSVs, InputPlans}, Repair: ForgetPlan,
	Meaning: "A Subscription waits for an InstallPlan that is gone. A plan that was pruned after its work is no fault.",
	Find: eachSubscribed(func(s *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		status := subscription.Status
		if status.InstallPlanRef == nil || withName(s.InstallPlans, status.InstallPlanRef.Name) != nil || status.CurrentCSV == "" || operator.HasCSV(status.CurrentCSV) ||
			s.BestWaitingPlan(operator.Package) != nil || s.ApprovedPlan(subscription, status.CurrentCSV) != nil {
			return nil
		}
		return about(kube.RefTo(subscription), "Subscription %s waits for InstallPlan %s, which is gone", subscription.Name, status.InstallPlanRef.Name).
			because("it was to install "+status.CurrentCSV).graced(status.LastUpdated.Time, patienceBrief).
			try("Clear the reference, and OLM makes a new plan.").repairedBy(Repair{Subscription: subscription})
	}),
}

var storedVersionDropped = planError("crd-stored-version-dropped", "risk of data loss",
	"The new CRD drops a version that objects may still be stored in.",
	"%s would drop a CRD version that objects may still be stored in",
	"Rewrite every object at the new storage version, remove the old one from the CRD's status.storedVersions, then retry.")

var conversionFailed = planError("crd-conversion-failed", "conversion webhook for",
	"OLM cannot read the existing objects, because their CRD's conversion webhook does not answer.",
	"%s cannot check the existing objects, because their conversion webhook does not answer",
	"Restore the webhook's service or, if all versions have one schema, set the CRD's conversion strategy to None. Then retry.")

var schemaRejects = planError("crd-schema-rejects-objects", "updated validation is too restrictive",
	"Existing objects are invalid under the new CRD's schema.",
	"%s has a CRD whose schema rejects existing objects",
	"Edit the objects that the message names, then retry.")

var apiNotServed = planError("manifest-api-not-served", "api-server resource not found",
	"The bundle ships an object of an API that the cluster does not serve.",
	"%s ships an object of an API that the cluster does not serve",
	"Install what provides the API, then retry. If Kubernetes has removed it, choose a newer version.")

var planForbidden = planError("install-plan-forbidden", "is forbidden",
	"OLM may not create one of the bundle's objects, usually because the OperatorGroup's service account lacks the right.",
	"OLM may not create an object of %s",
	"Grant the right that the message names, or lift the quota. OLM keeps trying.")

var planFailed = Rule{
	Code: "install-plan-failed", Stage: StagePlan, Needs: []Input{InputPlans, InputCSVs}, Repair: RetryPlan,
	Meaning: "An approved InstallPlan has failed, or keeps failing. After a minute OLM stops trying.",
	Causes:  causes(requirementsUnmet),
	Find: eachTroubledPlan(func(_ *v1alpha1.Subscription, troubled *v1alpha1.InstallPlan) *Finding {
		finding := about(kube.RefTo(troubled), "OLM cannot carry out InstallPlan %s", troubled.Name).hopelessAfter(patienceStartup)
		if troubled.Status.Phase == v1alpha1.InstallPlanPhaseFailed {
			finding.Summary, finding.Patience = fmt.Sprintf("InstallPlan %s has failed", troubled.Name), patienceFinal
		}
		return finding.try("Remove the cause, unless it was a passing one, then retry.")
	}),
}

var planAbandoned = Rule{
	Code: "install-plan-abandoned", Stage: StagePlan, Needs: []Input{InputPlans},
	Meaning: "An approved InstallPlan could not start for want of a usable OperatorGroup. The group is sound by now, but OLM has stopped retrying.",
	Find: eachSubscribed(func(s *Snapshot, _ olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		approved := s.ApprovedPlan(subscription, subscription.Status.CurrentCSV)
		if approved == nil || !olm.IsUnderWay(approved) || approved.Status.StartTime != nil || len(s.Groups) != 1 || len(s.Groups[0].Status.Namespaces) == 0 {
			return nil
		}
		refusal := approved.Status.GetCondition(v1alpha1.InstallPlanInstalled)
		if refusal.Reason != v1alpha1.InstallPlanReasonInstallCheckFailed || refusal.LastUpdateTime == nil {
			return nil
		}
		touch := "touched=" + s.Taken.UTC().Format(time.RFC3339)
		return about(kube.RefTo(approved), "OLM has stopped trying to start InstallPlan %s", approved.Name).
			because("its last attempt: "+refusal.Message).graced(refusal.LastUpdateTime.Time, patienceStartup).
			try("Any change to the plan makes OLM try again.", advice.Kubectl("annotate", "installplan", approved.Name, touch, "--overwrite", "-n", s.Name))
	}),
}

// planError returns a rule that translates one of the errors that stop an InstallPlan.
func planError(code check.Code, fragment, meaning, summary, fix string) Rule {
	return Rule{
		Code: code, Stage: StagePlan, Needs: planFailed.Needs, Repair: RetryPlan, Meaning: meaning, Causes: causes(planFailed),
		Find: eachTroubledPlan(func(subscription *v1alpha1.Subscription, troubled *v1alpha1.InstallPlan) *Finding {
			if !strings.Contains(errorOf(troubled), fragment) {
				return nil
			}
			return about(kube.RefTo(troubled), summary, subscription.Status.CurrentCSV).try(fix)
		}),
	}
}

// eachTroubledPlan looks at each operator's approved plan that has met an error.
func eachTroubledPlan(find func(*v1alpha1.Subscription, *v1alpha1.InstallPlan) *Finding) func(*Snapshot) []Finding {
	return eachSubscribed(func(s *Snapshot, _ olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		approved := s.ApprovedPlan(subscription, subscription.Status.CurrentCSV)
		if approved == nil || (approved.Status.Phase != v1alpha1.InstallPlanPhaseFailed && (!olm.IsUnderWay(approved) || approved.Status.Message == "")) {
			return nil
		}
		finding := find(subscription, approved)
		if finding == nil {
			return nil
		}
		finding.because(errorOf(approved))
		switch {
		case olm.IsUnderWay(approved):
			finding.Fix.Commands = []string{on("describe", kube.RefTo(approved))}
			if started := approved.Status.StartTime; started != nil {
				finding.graced(started.Time, patienceBrief)
			}
		case s.isOvertaken(approved):
			finding.try("Another operator of this plan has moved on, so it cannot be retried. Uninstall, keeping the data, and install again.", s.uninstallKeepingData(subscription.Spec.Package))
		default:
			finding.repairedBy(Repair{Plans: []*v1alpha1.InstallPlan{approved}})
		}
		return finding
	})
}

// isOvertaken reports whether running a plan again would bring back a version that has been passed or removed.
func (s *Snapshot) isOvertaken(failed *v1alpha1.InstallPlan) bool {
	return slices.ContainsFunc(olm.Changes(failed), func(change olm.Change) bool {
		operator := s.Operator(change.Package)
		if csv := operator.CSV(); csv != nil {
			return csv.Name != change.Name && csv.Name != change.Replaces
		}
		return operator.Subscription() == nil && !change.Dependency
	})
}

func errorOf(troubled *v1alpha1.InstallPlan) string {
	return cmp.Or(troubled.Status.Message, troubled.Status.GetCondition(v1alpha1.InstallPlanInstalled).Message)
}
