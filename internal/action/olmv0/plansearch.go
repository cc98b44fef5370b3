package olmv0

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

const (
	// nudgeInterval is how long OLM gets to make a plan before it is prodded again.
	nudgeInterval = 15 * time.Second
	// silenceLimit is how long OLM may propose nothing when no graph promises a hop.
	silenceLimit = 45 * time.Second
	// mostReplacements bounds how often a plan is thrown away in the hope of a better one.
	mostReplacements = 2
)

// wish is the bundle that the next InstallPlan should hold for an operator.
type wish struct {
	// after is the installed CSV, or empty for a first install.
	after string
	// name is the CSV that OLM should choose, if that is known. A plan for
	// another one is outdated, and is replaced.
	name    string
	label   string
	accepts func(graph.Entry) bool
}

// A planSearch waits for the InstallPlan that fulfils a wish, and clears the way for it.
type planSearch struct {
	*mover
	wanted    wish
	discarded []types.UID
	nudged    time.Time
}

// next returns a waiting plan to vet, or one that is approved already. It
// returns nil if the CSV exists and its plan has been pruned.
func (s *planSearch) next(ctx context.Context, run *plan.Run) (*v1alpha1.InstallPlan, error) {
	for {
		var found, outdated *v1alpha1.InstallPlan
		err := s.await(ctx, run, func(snapshot *diagnose.Snapshot) (plan.Progress, error) {
			var settled bool
			var err error
			found, outdated, settled, err = s.look(snapshot.Namespace)
			if settled || err != nil {
				return plan.Progress{Done: true}, err
			}
			return s.keepWaiting(ctx, snapshot)
		})
		if err != nil || outdated == nil {
			return found, err
		}
		s.discarded = append(s.discarded, outdated.UID)
		if err := s.discard(ctx, run, outdated); err != nil {
			return nil, err
		}
	}
}

func (s *planSearch) look(state olm.Namespace) (found, outdated *v1alpha1.InstallPlan, settled bool, err error) {
	operator := state.Operator(s.pkg)
	subscription := operator.Subscription()
	if subscription == nil {
		return nil, nil, false, nil // The view has yet to see it.
	}
	if csv := operator.CSV(); csv != nil && csv.Name != s.wanted.after {
		return state.ApprovedPlan(subscription, csv.Name), nil, true, s.refuseUnwanted(operator.Traits(), "OLM has installed")
	}
	state.InstallPlans = slices.DeleteFunc(slices.Clone(state.InstallPlans), func(p *v1alpha1.InstallPlan) bool { return slices.Contains(s.discarded, p.UID) })
	if chosen := subscription.Status.CurrentCSV; chosen != s.wanted.after {
		if approved := state.ApprovedPlan(subscription, chosen); approved != nil && olm.IsUnderWay(approved) {
			change, _ := olm.ChangeTo(approved, s.pkg)
			return approved, nil, true, s.refuseUnwanted(change.Traits, "OLM is already installing")
		}
	}
	if best := s.choosePlan(state); best != nil {
		change, _ := olm.ChangeTo(best, s.pkg)
		if s.wanted.name != "" && change.Name != s.wanted.name && len(s.discarded) < mostReplacements {
			return nil, best, true, nil
		}
		return best, nil, true, s.refuseUnwanted(change.Traits, "the waiting InstallPlan holds")
	}
	// OLM makes no new plan while the Subscription refers to a waiting one, however stale.
	for _, referenced := range state.InstallPlans {
		if reason := state.Staleness(referenced); reason != "" && olm.Refers(subscription, referenced) && olm.IsWaiting(referenced) {
			if len(s.discarded) > mostReplacements {
				return nil, nil, true, fmt.Errorf("OLM keeps making InstallPlans that cannot be approved: %s", reason)
			}
			return nil, referenced, true, nil
		}
	}
	return nil, nil, false, nil
}

func (s *planSearch) refuseUnwanted(bundle olm.Traits, situation string) error {
	if s.wanted.accepts(entryOf(bundle)) {
		return nil
	}
	return advice.Errorf("expected %s, but %s %s (version %s)", s.wanted.label, situation, bundle.Name, bundle.Version).
		Try("Nothing more was approved. See what is waiting.", advice.Plugin("approve", "-n", s.namespace))
}

func (s *planSearch) keepWaiting(ctx context.Context, snapshot *diagnose.Snapshot) (plan.Progress, error) {
	progress := plan.Progress{
		Blocker: "OLM to make an InstallPlan for " + s.wanted.label,
		Faults:  faults(snapshot, []string{s.pkg}, beforeApproval...),
	}
	subscription := snapshot.Operator(s.pkg).Subscription()
	if subscription == nil {
		return progress, nil
	}
	has := func(kind v1alpha1.SubscriptionConditionType) bool {
		return subscription.Status.GetCondition(kind).Status == corev1.ConditionTrue
	}
	switch {
	case subscription.Status.LastUpdated.IsZero():
		progress.Blocker = "OLM's catalog operator to notice Subscription " + subscription.Name
	case has(v1alpha1.SubscriptionBundleUnpacking):
		progress.Blocker = "OLM to unpack " + s.wanted.label
	case s.wanted.name == "" && s.wanted.after != "" && len(progress.Faults) == 0:
		progress.Faults = []diagnose.Finding{noSuccessor(subscription, s.wanted.after)}
	}
	// After an upgrade OLM often fails to resolve again until a Subscription changes.
	if s.nudged.IsZero() && !has(v1alpha1.SubscriptionResolutionFailed) {
		s.nudged = time.Now()
	}
	var err error
	if time.Since(s.nudged) >= nudgeInterval {
		s.nudged, err = time.Now(), s.nudge(ctx, subscription)
	}
	progress.LookAgain = max(time.Until(s.nudged.Add(nudgeInterval)), time.Millisecond)
	return progress, err
}

func noSuccessor(subscription *v1alpha1.Subscription, installed string) diagnose.Finding {
	return diagnose.Finding{Patience: silenceLimit, Finding: check.Finding{
		Code: "no-successor", Severity: check.Error, Object: kube.RefTo(subscription),
		Summary: "OLM proposes no upgrade from " + installed,
		Fix:     advice.Do("The channel may have no edge from it, or another operator may need this very version."),
	}}
}
