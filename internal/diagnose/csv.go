package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var bundleInvalid = Rule{
	Code: "bundle-invalid", Stage: StageCSV, Needs: []Input{InputCSVs},
	Meaning: "The CSV's install strategy, install modes or webhooks are malformed.",
	Causes:  causes(csvFailed),
	Find: eachFailure(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		return about(kube.RefTo(csv), "%s is malformed, and OLM cannot install it", csv.Name).
			try("Tell its publisher. Uninstall, keeping the data, and install another version.", s.uninstallKeepingData(s.PackageOf(csv)))
	}, v1alpha1.CSVReasonInvalidStrategy, v1alpha1.CSVReasonInvalidInstallModes, v1alpha1.CSVReasonInvalidWebhookDescription, v1alpha1.CSVReasonComponentFailedNoRetry),
}

var ownerConflict = Rule{
	Code: "owner-conflict", Stage: StageCSV, Needs: []Input{InputCSVs},
	Meaning: "Two CSVs own the same CRD or APIService, and neither replaces the other.",
	Causes:  causes(csvFailed),
	Find: eachFailure(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		finding := about(kube.RefTo(csv), "%s owns an API that another CSV owns too", csv.Name)
		for _, rival := range s.CSVs {
			if rival.Name != csv.Name && rival.Name != csv.Spec.Replaces {
				shared := only(olm.OwnedAPIs(rival), func(api olm.API) bool { return slices.Contains(olm.OwnedAPIs(csv), api) })
				finding.because(advice.List(rival.Name+" owns", mapped(shared, olm.API.String)))
			}
		}
		return finding.try("Remove one of them. Its CRDs and their objects stay.", s.uninstallKeepingData(s.PackageOf(csv)))
	}, v1alpha1.CSVReasonOwnerConflict),
}

var upgradeVetoed = Rule{
	Code: "upgrade-vetoed", Stage: StageCSV, Needs: []Input{InputCSVs}, Uses: []Input{InputConditions},
	Meaning: "The running operator reports `Upgradeable=False`, which holds its successor Pending.",
	Causes:  causes(rolloutIncomplete),
	Find: eachCSV(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		if csv.Status.Reason != v1alpha1.CSVReasonOperatorConditionNotUpgradeable {
			return nil
		}
		ref := kube.Ref{Kind: "OperatorCondition", Namespace: s.Name, Name: csv.Spec.Replaces}
		finding := about(kube.RefTo(csv), "%s waits, because %s reports Upgradeable=False", csv.Name, ref.Name).because(csv.Status.Message).
			try("OLM goes on once the running operator allows it.", on("get", ref, "-o", "yaml"))
		for _, reported := range only(s.Conditions, func(c *operatorsv2.OperatorCondition) bool { return kube.RefTo(c) == ref }) {
			for _, veto := range check.Upgradeable(reported) {
				finding.Fix = veto.Fix
			}
		}
		return finding
	}),
}

var selectorChanged = Rule{
	Code: "deployment-selector-changed", Stage: StageCSV, Needs: []Input{InputCSVs, InputDeployments}, Repair: RecreateDeployment,
	Meaning: "The new CSV changes a Deployment's selector. OLM retries without pause, which loads the API server.",
	Causes:  causes(csvFailed),
	Find: eachFailure(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		// Only the operator's own Deployments may be deleted, not a namesake.
		own := s.deploymentsOf(s.Operator(s.PackageOf(csv)))
		changed := only(own, func(deployment *appsv1.Deployment) bool {
			return len(check.Selectors(csv, []*appsv1.Deployment{deployment})) > 0
		})
		if len(changed) == 0 {
			return nil
		}
		clash := check.Selectors(csv, changed)[0]
		return about(clash.Object, "%s", clash.Summary).because(clash.Evidence...).
			try("Delete the Deployment. OLM recreates it, and the operator restarts.").repairedBy(Repair{Deployments: changed})
	}, v1alpha1.CSVReasonComponentFailed),
}

var apiServiceFailed = Rule{
	Code: "api-service-failed", Stage: StageCSV, Needs: []Input{InputCSVs}, Uses: []Input{InputAPIServices},
	Meaning: "An APIService that the operator owns does not answer, or OLM cannot set up it or its certificate.",
	Causes:  causes(csvFailed),
	Find: eachCSV(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		const fix = "Check its Service, the Service's endpoints and its certificate."
		for _, api := range s.DeadAPIServices {
			if slices.ContainsFunc(csv.Spec.APIServiceDefinitions.Owned, func(owned v1alpha1.APIServiceDescription) bool { return owned.GetName() == api.Name }) {
				return about(api.ref(), "APIService %s of %s does not answer", api.Name, csv.Name).because(api.Message).
					graced(api.Since, patienceSchedule).try(fix, on("describe", api.ref()), on("describe", api.Service))
			}
		}
		failed := failureOf(csv)
		reasons := []v1alpha1.ConditionReason{v1alpha1.CSVReasonAPIServiceInstallFailed, v1alpha1.CSVReasonAPIServiceResourceIssue, v1alpha1.CSVReasonNeedsCertRotation}
		if !slices.Contains(reasons, cmp.Or(failed.reason, csv.Status.Reason)) {
			return nil
		}
		finding := about(kube.RefTo(csv), "OLM cannot set up an APIService or a certificate of %s", csv.Name).because(cmp.Or(failed.message, csv.Status.Message))
		if failed.reason == "" {
			failed.since = lastChange(csv)
		}
		return finding.graced(failed.since, patienceStartup).try(fix, on("describe", kube.RefTo(csv)))
	}),
}

var csvFailed = Rule{
	Code: "csv-failed", Stage: StageCSV, Needs: []Input{InputCSVs},
	Meaning: "A CSV has failed. It stands alone only when no other rule knows why.",
	Causes:  causes(rolloutIncomplete),
	Find: eachCSV(func(_ *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		// OLM puts the last two back to Pending at once, and the other rules name their cause.
		passing := []v1alpha1.ConditionReason{"", v1alpha1.CSVReasonRequirementsNotMet, v1alpha1.CSVReasonComponentUnhealthy}
		failed := failureOf(csv)
		if slices.Contains(passing, failed.reason) {
			return nil
		}
		return about(kube.RefTo(csv), "%s has failed: %s", csv.Name, failed.reason).because(failed.message).
			graced(failed.since, patienceBrief).hopelessAfter(patienceRetry).
			try("Remove the cause, and OLM tries again.", on("describe", kube.RefTo(csv)))
	}),
}

var rolloutIncomplete = Rule{
	Code: "rollout-incomplete", Stage: StageCSV, Needs: []Input{InputCSVs},
	Meaning: "A CSV has not succeeded, or has not replaced its predecessor. For five minutes that is an install or an upgrade in progress.",
	Find: eachOperator(func(_ *Snapshot, operator olm.Operator) *Finding {
		csv := operator.CSV()
		if csv == nil || csv.DeletionTimestamp != nil || operator.Running() {
			return nil
		}
		finding := about(kube.RefTo(csv), "%s is not running yet", csv.Name)
		if len(operator.CSVs) > 1 {
			finding.Summary = fmt.Sprintf("%s has yet to replace %s", csv.Name, operator.CSVs[1].Name)
		}
		for _, version := range operator.CSVs {
			finding.because(strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", version.Name, phaseOf(version), version.Status.Message), ": "))
		}
		return finding.graced(lastChange(csv), patienceRollout).
			try("Find out what it waits for. A CSV takes over only from one that has succeeded.", on("describe", kube.RefTo(csv)))
	}),
}

func phaseOf(csv *v1alpha1.ClusterServiceVersion) string {
	return cmp.Or(string(csv.Status.Phase), "not noticed by OLM")
}
