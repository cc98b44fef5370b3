package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

const (
	reactionGoal = 100 * time.Millisecond
	// lasting is how long the plugin wants a success to hold before it believes it.
	lasting  = 2 * time.Second
	idleTime = 5 * time.Second
)

// measureReactions installs operators, and watches what OLM and the plugin do.
func measureReactions(ctx context.Context, s *stage, results *report) error {
	if err := s.sampleCatalog(ctx); err != nil {
		return err
	}
	var approvals, exits []time.Duration
	for i := range fewestRuns {
		approval, exit, err := s.timeReactions(ctx, fmt.Sprintf("react-%d", i))
		if err != nil {
			return err
		}
		approvals, exits = append(approvals, approval), append(exits, exit)
	}
	for _, each := range []struct {
		what string
		took time.Duration
	}{
		{"From OLM's InstallPlan until `install` has checked and approved it", median(approvals)},
		{"From a CSV's success until `wait` has exited, less the 2 s that success must last", median(exits)},
	} {
		results.state(each.what, spellTime(each.took), spellTime(reactionGoal), each.took <= reactionGoal)
	}
	requests, err := s.countIdleRequests(ctx)
	if err == nil {
		results.state("Requests of `wait` in 5 s in which nothing changes", fmt.Sprint(requests), "none", requests == 0)
	}
	return err
}

func (s *stage) timeReactions(ctx context.Context, namespace string) (approval, exit time.Duration, err error) {
	if err := s.createNamespace(ctx, namespace); err != nil {
		return 0, 0, err
	}
	var proposed, approved, succeeded, exited time.Time
	group, ctx := errgroup.WithContext(ctx)
	watcher := kube.NewWatcher(ctx, s.client)
	plans := kube.Watch[v1alpha1.InstallPlan](watcher, client.InNamespace(namespace))
	csvs := kube.Watch[v1alpha1.ClusterServiceVersion](watcher, client.InNamespace(namespace))
	if err := watcher.Sync(); err != nil {
		return 0, 0, err
	}
	group.Go(func() error { return s.do(ctx, s.installSample(namespace)) })
	group.Go(func() error {
		defer func() { exited = time.Now() }()
		return s.do(ctx, s.plugin("wait "+samplePackage+" -n "+namespace, samplePackage))
	})
	noteFirst := func(moment *time.Time, happened bool) {
		if happened && moment.IsZero() {
			*moment = time.Now()
		}
	}
	group.Go(func() error {
		for succeeded.IsZero() {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-watcher.Changed():
			}
			noteFirst(&proposed, slices.ContainsFunc(plans.Items(), func(p *v1alpha1.InstallPlan) bool { return len(p.Status.Plan) > 0 }))
			noteFirst(&approved, slices.ContainsFunc(plans.Items(), func(p *v1alpha1.InstallPlan) bool { return p.Spec.Approved }))
			noteFirst(&succeeded, slices.ContainsFunc(csvs.Items(), func(c *v1alpha1.ClusterServiceVersion) bool { return c.Status.Phase == v1alpha1.CSVPhaseSucceeded }))
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return 0, 0, err
	}
	if approved.Before(proposed) {
		return 0, 0, errors.New("the InstallPlan was approved before it had contents")
	}
	return approved.Sub(proposed), exited.Sub(succeeded) - lasting, nil
}

// countIdleRequests compares a wait that times out with one that does so later.
func (s *stage) countIdleRequests(ctx context.Context) (int, error) {
	var counts []int
	for _, timeout := range []time.Duration{2 * time.Second, 2*time.Second + idleTime} {
		waiting := s.plugin(fmt.Sprintf("wait absent --timeout %s", timeout), "timed out")
		waiting.exitCode = 1
		count, err := s.countRequests(func() error { return s.do(ctx, waiting) })
		if err != nil {
			return 0, err
		}
		counts = append(counts, count)
	}
	return counts[1] - counts[0], nil
}
