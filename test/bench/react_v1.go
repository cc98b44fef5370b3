package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// measureExtensionReaction installs extensions, and times how long the plugin outlasts their rollout.
func measureExtensionReaction(ctx context.Context, s *stage, results *report) error {
	pushed, err := s.pushSample(ctx)
	if err != nil {
		return err
	}
	if err := s.serveImage(ctx, samplePackage, pushed); err != nil {
		return err
	}
	var delays []time.Duration
	for i := range installs {
		delay, err := s.watchExtension(ctx, fmt.Sprintf("extension-%d", i))
		if err != nil {
			return err
		}
		delays = append(delays, delay)
		if err := s.do(ctx, s.plugin("olmv1 uninstall --yes "+samplePackage, "deleted")); err != nil {
			return err
		}
	}
	took := median(delays)
	results.state("From an applied extension's Deployment being available until `olmv1 install` has exited", spellTime(took), spellTime(reactionGoal), took <= reactionGoal)
	return nil
}

func (s *stage) watchExtension(ctx context.Context, namespace string) (time.Duration, error) {
	group, ctx := errgroup.WithContext(ctx)
	watcher := kube.NewWatcher(ctx, s.client)
	extensions := kube.Watch[ocv1.ClusterExtension](watcher)
	deployments := kube.Watch[appsv1.Deployment](watcher, client.InNamespace(namespace))
	if err := watcher.Sync(); err != nil {
		return 0, err
	}
	var running, exited time.Time
	group.Go(func() error {
		defer func() { exited = time.Now() }()
		return s.do(ctx, s.plugin("olmv1 install --yes "+samplePackage+" -n "+namespace, "created"))
	})
	group.Go(func() error {
		for !slices.ContainsFunc(extensions.Items(), olm.IsApplied) || !slices.ContainsFunc(deployments.Items(), kube.IsAvailable) {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-watcher.Changed():
			}
		}
		running = time.Now()
		return nil
	})
	err := group.Wait()
	return exited.Sub(running), err
}
