package olmv0

import (
	"context"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// restLimit bounds the wait for an approved plan, which normally takes seconds.
const restLimit = 30 * time.Second

// readAtRest reads the namespace once OLM is not in the middle of a plan for
// the package. It would finish that plan even if it were deleted, and so
// create objects behind the removal's back.
func readAtRest(ctx context.Context, cluster *kube.Cluster, pkg string) (olm.Namespace, error) {
	busy := func(p *v1alpha1.InstallPlan) bool {
		_, lists := olm.ChangeTo(p, pkg)
		return lists && olm.IsUnderWay(p) && p.Status.Message == ""
	}
	state, err := readNamespace(ctx, cluster, cluster.Namespace)
	if err != nil || !slices.ContainsFunc(state.InstallPlans, busy) {
		return state, err
	}
	bounded, stop := context.WithTimeout(ctx, restLimit)
	defer stop()
	watcher := kube.NewWatcher(bounded, cluster)
	plans := kube.Watch[v1alpha1.InstallPlan](watcher, client.InNamespace(cluster.Namespace))
	for watcher.Sync() == nil && slices.ContainsFunc(plans.Items(), busy) {
		select {
		case <-watcher.Changed():
		case <-bounded.Done():
		}
	}
	return readNamespace(ctx, cluster, cluster.Namespace)
}

// A replay takes about as long as the plan did. The limit also covers a skewed clock.
const (
	replayMargin = 2 * time.Second
	replayLimit  = 2 * time.Minute
)

// replayLeft returns how much longer OLM may be applying a plan that it calls
// complete. It can run one once more from a stale copy, with no sign of that.
func replayLeft(applied *v1alpha1.InstallPlan, now time.Time) time.Duration {
	started, ended := applied.Status.StartTime, applied.Status.GetCondition(v1alpha1.InstallPlanInstalled).LastTransitionTime
	if applied.Status.Phase != v1alpha1.InstallPlanPhaseComplete || started == nil || ended == nil {
		return 0
	}
	// The condition has the time at which the last pass began. Its write tells when that ended.
	for _, write := range applied.ManagedFields {
		if write.Subresource == "status" && write.Time != nil && write.Time.After(ended.Time) {
			ended = write.Time
		}
	}
	took := min(ended.Sub(started.Time)+replayMargin, replayLimit)
	return max(0, min(ended.Add(took).Sub(now), took))
}

// outlastReplay adds a wait before the removal of an operator that has only just been installed or upgraded.
func (r *removal) outlastReplay(its *belongings) {
	applied := r.appliedPlan(its)
	if applied == nil || !r.request.Wait || replayLeft(applied, time.Now()) == 0 {
		return
	}
	end := time.Now().Add(replayLeft(applied, time.Now()))
	r.plan.Add(plan.Step{
		Verb: plan.VerbWait, Description: "Let OLM finish with InstallPlan " + applied.Name,
		Do: func(ctx context.Context, run *plan.Run) error {
			return run.Await(ctx, nil, func() (plan.Progress, error) {
				left := time.Until(end)
				return plan.Progress{Done: left <= 0, Blocker: "OLM, which may still be applying it", LookAgain: left}, nil
			})
		},
	})
}
