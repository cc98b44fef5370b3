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
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

const (
	reactionGoal = 100 * time.Millisecond
	// lasting is how long the plugin wants a success to hold before it believes it.
	lasting  = 2 * time.Second
	idleTime = 5 * time.Second
	installs = 7
)

// measureReactions installs operators, and watches what OLM and the plugin do.
func measureReactions(ctx context.Context, s *stage, results *report) error {
	if err := s.sampleCatalog(ctx); err != nil {
		return err
	}
	var handovers, approvals, exits []time.Duration
	for i := range installs {
		at, err := s.watchInstall(ctx, fmt.Sprintf("react-%d", i))
		if err != nil {
			return err
		}
		handovers = append(handovers, at.approvable.Sub(at.proposed))
		approvals = append(approvals, at.approved.Sub(at.approvable))
		exits = append(exits, at.exited.Sub(at.succeeded)-lasting)
	}
	results.add(onItsOwn, "From OLM's InstallPlan until OLM has named its bundle in the Subscription", spellTime(median(handovers)), "")
	for _, each := range []struct {
		what string
		took time.Duration
	}{
		{"From then until `install` has checked and approved the plan", median(approvals)},
		{"From OLM's report of success until `wait` has exited, less the 2 s that success must last", median(exits)},
	} {
		results.state(each.what, spellTime(each.took), spellTime(reactionGoal), each.took <= reactionGoal)
	}
	requests, err := s.countIdleRequests(ctx)
	if err == nil {
		results.state("Requests of `wait` in 5 s in which nothing changes", fmt.Sprint(requests), "none", requests == 0)
	}
	return err
}

// moments are when each thing first happened in an install.
type moments struct{ proposed, approvable, approved, succeeded, exited time.Time }

func (s *stage) watchInstall(ctx context.Context, namespace string) (at moments, err error) {
	if err := s.createNamespace(ctx, namespace); err != nil {
		return at, err
	}
	group, ctx := errgroup.WithContext(ctx)
	watcher, in := kube.NewWatcher(ctx, s.client), client.InNamespace(namespace)
	subscriptions := kube.Watch[v1alpha1.Subscription](watcher, in)
	plans := kube.Watch[v1alpha1.InstallPlan](watcher, in)
	csvs := kube.Watch[v1alpha1.ClusterServiceVersion](watcher, in)
	if err := watcher.Sync(); err != nil {
		return at, err
	}
	group.Go(func() error { return s.do(ctx, s.installSample(namespace)) })
	group.Go(func() error {
		defer func() { at.exited = time.Now() }()
		return s.do(ctx, s.plugin("wait "+samplePackage+" -n "+namespace, samplePackage))
	})
	noteFirst := func(moment *time.Time, happened bool) {
		if happened && moment.IsZero() {
			*moment = time.Now()
		}
	}
	group.Go(func() error {
		for at.succeeded.IsZero() {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-watcher.Changed():
			}
			named := slices.ContainsFunc(subscriptions.Items(), func(s *v1alpha1.Subscription) bool { return s.Status.CurrentCSV != "" })
			noteFirst(&at.proposed, slices.ContainsFunc(plans.Items(), func(p *v1alpha1.InstallPlan) bool { return len(p.Status.Plan) > 0 }))
			noteFirst(&at.approvable, named && !at.proposed.IsZero())
			noteFirst(&at.approved, slices.ContainsFunc(plans.Items(), func(p *v1alpha1.InstallPlan) bool { return p.Spec.Approved }))
			// A CSV can succeed before OLM has recorded it as installed, or its plan as complete.
			recorded := slices.ContainsFunc(subscriptions.Items(), func(s *v1alpha1.Subscription) bool { return s.Status.InstalledCSV != "" }) ||
				!slices.ContainsFunc(plans.Items(), olm.IsUnderWay)
			noteFirst(&at.succeeded, recorded && slices.ContainsFunc(csvs.Items(), func(c *v1alpha1.ClusterServiceVersion) bool { return c.Status.Phase == v1alpha1.CSVPhaseSucceeded }))
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return at, err
	}
	if at.approved.Before(at.approvable) {
		return at, errors.New("the InstallPlan was approved before the Subscription named its bundle")
	}
	return at, nil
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
