package diagnose

import (
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// recentConditions spans two rounds of Failed, Pending, InstallReady and Installing.
const recentConditions = 8

// failure is why a CSV has failed.
type failure struct {
	reason  v1alpha1.ConditionReason
	message string
	// since is zero if it keeps coming back, and so needs no grace.
	since time.Time
}

// failureOf also sees a failure between two of OLM's retries, when the phase is not Failed.
func failureOf(csv *v1alpha1.ClusterServiceVersion) failure {
	history := csv.Status.Conditions
	var failed []v1alpha1.ClusterServiceVersionCondition
	for _, condition := range history[max(0, len(history)-recentConditions):] {
		switch condition.Phase {
		case v1alpha1.CSVPhaseSucceeded:
			failed = nil
		case v1alpha1.CSVPhaseFailed:
			failed = append(failed, condition)
		}
	}
	phase, n := csv.Status.Phase, len(failed)
	retrying := phase == v1alpha1.CSVPhaseInstallReady || csv.Status.Reason == v1alpha1.CSVReasonNeedsReinstall
	switch {
	case n > 1 && failed[n-1].Reason == failed[n-2].Reason && (retrying || phase == v1alpha1.CSVPhaseFailed):
		return failure{reason: failed[n-1].Reason, message: failed[n-1].Message}
	case phase == v1alpha1.CSVPhaseFailed:
		return failure{reason: csv.Status.Reason, message: csv.Status.Message, since: lastChange(csv)}
	default:
		return failure{}
	}
}

// eachFailure looks at the CSVs that have failed for one of the reasons, and adds OLM's words to the evidence.
func eachFailure(find func(*Snapshot, *v1alpha1.ClusterServiceVersion) *Finding, reasons ...v1alpha1.ConditionReason) func(*Snapshot) []Finding {
	return eachCSV(func(s *Snapshot, csv *v1alpha1.ClusterServiceVersion) *Finding {
		failed := failureOf(csv)
		if !slices.Contains(reasons, failed.reason) {
			return nil
		}
		finding := find(s, csv)
		if finding == nil {
			return nil
		}
		return finding.because(failed.message).graced(failed.since, patienceBrief)
	})
}

func lastChange(csv *v1alpha1.ClusterServiceVersion) time.Time {
	if csv.Status.LastTransitionTime == nil {
		return csv.CreationTimestamp.Time
	}
	return csv.Status.LastTransitionTime.Time
}
