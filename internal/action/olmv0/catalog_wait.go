package olmv0

import (
	"context"
	"fmt"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

const (
	// listingPoll is how often to ask the package server, which cannot be watched.
	listingPoll = 200 * time.Millisecond
	// listingSettled is how long a partial listing must stand still to count as all there will be.
	listingSettled = 3 * time.Second
	// listingPatience is how long a failing package server gets before the wait does without it.
	listingPatience = 15 * time.Second
)

// awaitCatalog returns the step that waits until a catalog's packages can be listed.
func awaitCatalog(cluster *kube.Cluster, ref catalog.Ref) plan.Step {
	return plan.Wait(fmt.Sprintf("Wait until the packages of catalog %s can be listed", ref), func(ctx context.Context, run *plan.Run) error {
		if err := awaitConnection(ctx, run, cluster, ref); err != nil {
			return err
		}
		return awaitListing(ctx, run, cluster, ref)
	})
}

func awaitConnection(ctx context.Context, run *plan.Run, cluster *kube.Cluster, ref catalog.Ref) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher, in := kube.NewWatcher(ctx, cluster), client.InNamespace(ref.Namespace)
	sources := kube.Watch[v1alpha1.CatalogSource](watcher, in, client.MatchingFields{"metadata.name": ref.Name})
	pods := kube.Watch[corev1.Pod](watcher, in, client.MatchingLabels{olm.CatalogPodLabel: ref.Name})
	if err := watcher.Sync(); err != nil {
		return err
	}
	if pods.Err() != nil {
		run.Note(check.NotRun("you may not watch pods, so an image that does not work shows only as a timeout", codeCatalogImage)...)
	}
	return run.Await(ctx, watcher.Changed(), func() (plan.Progress, error) {
		found := sources.Items()
		switch {
		case sources.Err() != nil:
			return plan.Progress{}, sources.Err()
		case len(found) == 0:
			return plan.Progress{}, fmt.Errorf("something else has deleted catalog %s", ref)
		}
		return plan.Progress{
			Done: olm.ConnectionState(found[0]) == olm.Connected, Blocker: "the catalog's pod to serve it",
			Faults: diagnose.CatalogPods(found[0], pods.Items()),
		}, nil
	})
}

func awaitListing(ctx context.Context, run *plan.Run, cluster *kube.Cluster, ref catalog.Ref) error {
	reader := catalog.NewReader(cluster)
	defer reader.Close()
	// The package server adds packages one by one, and leaves out those that it cannot describe.
	served := -1
	if outline, err := reader.Outline(ctx, ref, ref.Namespace); err == nil && outline.Uncharted == "" {
		served = len(outline.Packages)
	}
	if served == 0 {
		return fmt.Errorf("the image of catalog %s holds no package", ref)
	}
	listed, changed := 0, time.Now()
	return run.Await(ctx, nil, func() (plan.Progress, error) {
		count, err := catalog.CountListed(ctx, cluster, ref)
		if apierrors.IsForbidden(err) || (err != nil && time.Since(changed) > listingPatience) {
			run.Note(check.NotRun(fmt.Sprintf("the catalog is ready, but PackageManifests cannot be listed: %v", err), check.CodeCatalog)...)
			return plan.Progress{Done: true}, context.Cause(ctx)
		}
		if err == nil && count != listed {
			listed, changed = count, time.Now()
		}
		return plan.Progress{
			Done:    listed == served || (listed > 0 && time.Since(changed) > listingSettled),
			Blocker: "the package server to list its packages", LookAgain: listingPoll,
		}, nil
	})
}
