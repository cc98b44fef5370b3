package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// holdOnManual stops OLM from running plans unchecked, and notes the policy to come back to.
func holdOnManual(subscription *v1alpha1.Subscription, intended v1alpha1.Approval) {
	setPolicy(subscription, v1alpha1.ApprovalManual)
	if intended == v1alpha1.ApprovalAutomatic {
		metav1.SetMetaDataAnnotation(&subscription.ObjectMeta, olm.IntendedApprovalAnnotation, string(intended))
	}
}

func setPolicy(subscription *v1alpha1.Subscription, policy v1alpha1.Approval) {
	subscription.Spec.InstallPlanApproval = policy
	delete(subscription.Annotations, olm.IntendedApprovalAnnotation)
	delete(subscription.Annotations, olm.NudgeAnnotation)
}

// hold adds the step that puts a Subscription on Manual. If it is provisional, an early failure undoes it.
func (s *session) hold(p *plan.Plan, subscription *v1alpha1.Subscription, intended v1alpha1.Approval, provisional bool) {
	description := fmt.Sprintf("Hold Subscription %s on Manual approval", subscription.Name)
	if intended == v1alpha1.ApprovalManual {
		description = fmt.Sprintf("Set Subscription %s to Manual approval", subscription.Name)
	}
	p.Add(s.update(subscription, description, func(sub *v1alpha1.Subscription) { holdOnManual(sub, intended) }))
	if !provisional {
		return
	}
	p.Finish(func(_ context.Context, run *plan.Run) error {
		run.OnFailure("restore the approval policy of "+subscription.Name, func(ctx context.Context) error {
			return s.edit(ctx, subscription.Name, func(sub *v1alpha1.Subscription) {
				setPolicy(sub, subscription.Spec.InstallPlanApproval)
				if olm.IsHeld(subscription) {
					holdOnManual(sub, olm.IntendedApproval(subscription))
				}
			})
		})
		return nil
	})
}

// packagesWith returns the packages whose Subscriptions have that policy now, but for the exceptions.
func packagesWith(state olm.Namespace, policy v1alpha1.Approval, except ...string) []string {
	var packages []string
	for _, subscription := range state.SubscriptionsWith(policy) {
		if !slices.Contains(except, subscription.Spec.Package) {
			packages = append(packages, subscription.Spec.Package)
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

// warnOfNeighbours says how a new policy and the neighbours' affect each other.
func warnOfNeighbours(state olm.Namespace, policy v1alpha1.Approval, packages ...string) []check.Finding {
	if policy == v1alpha1.ApprovalManual {
		if held := packagesWith(state, v1alpha1.ApprovalAutomatic, packages...); len(held) > 0 {
			return []check.Finding{check.Warnf(codeApproval,
				"Manual approval applies to the whole namespace, so it holds back the Automatic upgrades of %s", strings.Join(held, ", "))}
		}
	} else if holding := packagesWith(state, v1alpha1.ApprovalManual, packages...); len(holding) > 0 {
		return []check.Finding{check.Warnf(codeApproval,
			"upgrades will still wait for approval, because Manual applies to the whole namespace and is the policy of %s", strings.Join(holding, ", "))}
	}
	return nil
}

func warnOfDrift(version string) check.Finding {
	return check.Warnf(codeApproval, "with Automatic approval, %s is only a starting point: the operator will not stay there", version)
}
