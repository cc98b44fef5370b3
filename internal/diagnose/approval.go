package diagnose

import (
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var planStale = Rule{
	Code: "install-plan-stale", Stage: StageApproval, Needs: []Input{InputPlans, InputCSVs}, Uses: []Input{InputOffers}, Repair: ReplacePlan,
	Meaning: "An unapproved InstallPlan no longer fits the Subscriptions or the catalog. It is a warning unless an operator waits for that very plan.",
	Causes:  causes(approvalNeeded, approvalInherited),
	Find: func(s *Snapshot) []Finding {
		return each(only(s.InstallPlans, olm.IsWaiting), func(waiting *v1alpha1.InstallPlan) *Finding {
			reason := s.staleness(waiting)
			if reason == "" {
				return nil
			}
			finding := about(kube.RefTo(waiting), "InstallPlan %s is out of date", waiting.Name).because(reason).
				graced(waiting.CreationTimestamp.Time, patienceBrief).
				try("Do not approve it. Once it is deleted, OLM makes a new one if one is due.").
				repairedBy(Repair{Plans: []*v1alpha1.InstallPlan{waiting}})
			switch held := only(s.operators, func(operator olm.Operator) bool { return s.dependsOn(operator, waiting) }); len(held) {
			case 0:
				finding.Severity = check.Warning
			case 1:
				finding.Package = held[0].Package
			}
			return finding
		})
	},
}

// dependsOn reports whether an operator waits for that plan, and no other could serve it.
func (s *Snapshot) dependsOn(operator olm.Operator, waiting *v1alpha1.InstallPlan) bool {
	subscription := operator.Subscription()
	if subscription == nil || !olm.Refers(subscription, waiting) || operator.HasCSV(subscription.Status.CurrentCSV) {
		return false
	}
	best := s.BestWaitingPlan(operator.Package)
	return best == waiting || (best == nil && s.ApprovedPlan(subscription, subscription.Status.CurrentCSV) == nil)
}

// staleness adds to olm's what only the catalog and the approval policies tell.
func (s *Snapshot) staleness(waiting *v1alpha1.InstallPlan) string {
	if reason := s.Staleness(waiting); reason != "" {
		return reason
	}
	for _, change := range olm.Changes(waiting) {
		if subscription := s.Operator(change.Package).Subscription(); subscription != nil && s.isOutOfReach(subscription, change.Name) {
			return fmt.Sprintf("it lists %s, which is not in channel %s", change.Name, s.channelOf(subscription).Name)
		}
	}
	if len(s.manualSubscriptions()) == 0 {
		return "it waits for approval, although every Subscription is Automatic by now"
	}
	return ""
}

var approvalInherited = Rule{
	Code: "approval-inherited", Stage: StageApproval, Needs: []Input{InputPlans, InputCSVs},
	Meaning: "An Automatic Subscription waits for approval, because a neighbour is Manual. It is a warning if the operator is installed.",
	Find: eachAwaitingApproval(v1alpha1.ApprovalAutomatic, check.Warning, func(s *Snapshot, finding *Finding) *Finding {
		if len(s.manualSubscriptions()) == 0 {
			return nil
		}
		finding.Summary += ", although its Subscription is Automatic"
		finding.Fix.Text = "Approve it, or move the operator to a namespace of its own."
		return finding.because(advice.List("Manual approval applies to the whole namespace, and is the policy of", s.manualSubscriptions()))
	}),
}

var approvalNeeded = Rule{
	Code: "approval-needed", Stage: StageApproval, Needs: []Input{InputPlans, InputCSVs},
	Meaning: "An InstallPlan waits for approval. For an installed operator that is a deliberate pin, and only a note.",
	Find:    eachAwaitingApproval(v1alpha1.ApprovalManual, check.Info, func(_ *Snapshot, finding *Finding) *Finding { return finding }),
}

// eachAwaitingApproval starts a finding for each operator with that policy and a plan to approve.
func eachAwaitingApproval(policy v1alpha1.Approval, ifInstalled check.Severity, finish func(*Snapshot, *Finding) *Finding) func(*Snapshot) []Finding {
	return eachSubscribed(func(s *Snapshot, operator olm.Operator, subscription *v1alpha1.Subscription) *Finding {
		if subscription.GetInstallPlanApproval() != policy || operator.HasCSV(subscription.Status.CurrentCSV) {
			return nil
		}
		waiting := s.BestWaitingPlan(operator.Package)
		if waiting == nil {
			return nil
		}
		next, approve := subscription.Status.CurrentCSV, advice.Plugin("approve", operator.Package, "-n", s.Name)
		finding := about(kube.RefTo(waiting), "%s is not installed until someone approves it", next).
			graced(waiting.CreationTimestamp.Time, patienceBrief).try("Check and approve it.", approve)
		if csv := operator.CSV(); csv != nil {
			finding = about(kube.RefTo(waiting), "%s stays at %s until someone approves %s", operator.Package, csv.Spec.Version, next).try("To move on:", approve)
			finding.Severity = ifInstalled
		}
		others := only(waiting.Spec.ClusterServiceVersionNames, func(name string) bool { return name != next })
		return finish(s, finding.because(advice.List("the plan also installs", others)))
	})
}

func (s *Snapshot) manualSubscriptions() []string {
	return mapped(s.SubscriptionsWith(v1alpha1.ApprovalManual), (*v1alpha1.Subscription).GetName)
}

func (s *Snapshot) waitingPlans(pkg string) []*v1alpha1.InstallPlan {
	return only(s.InstallPlans, func(candidate *v1alpha1.InstallPlan) bool {
		_, lists := olm.ChangeTo(candidate, pkg)
		return lists && olm.IsWaiting(candidate)
	})
}
