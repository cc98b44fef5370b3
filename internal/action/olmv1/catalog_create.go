package olmv1

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// PlanCreateCatalog plans a new ClusterCatalog, or the wait for one that an earlier run created.
func PlanCreateCatalog(ctx context.Context, cluster *kube.Cluster, request CatalogRequest) (*plan.Plan, error) {
	settings, err := request.over(catalogSettings{})
	if err != nil {
		return nil, err
	}
	manifest, err := settings.onto(kube.Blank(CatalogKind))
	if err != nil {
		return nil, err
	}
	manifest.SetName(request.Name)
	p := &plan.Plan{Summary: fmt.Sprintf("Create catalog %s from %s", request.Name, request.Image), Manifests: []client.Object{manifest}}

	outcome := "unchanged"
	switch existing, err := catalogNamed(ctx, cluster, request.Name); {
	case errors.Is(err, errCatalogMissing):
		// The result line must wait until the catalog works.
		p.Add(plan.Create(cluster, manifest, func(ctx context.Context, run *plan.Run, created client.Object) error {
			if _, err := plan.Remove(ctx, cluster, created); err != nil {
				return err
			}
			return run.AwaitGone(ctx, cluster, []client.Object{created}, false)
		}).Quiet())
		outcome = "created"
	case err != nil:
		return nil, err
	default:
		if err := request.requireLike(existing); err != nil {
			return nil, err
		}
	}
	concludeCatalog(p, cluster, request.Name, request.Wait, outcome)
	return p, nil
}

// requireLike refuses a catalog that departs from what was asked for in so many words.
func (r CatalogRequest) requireLike(existing StoredCatalog) error {
	before, after, err := r.change(existing)
	if changes := before.changesTo(after); err == nil && len(changes) > 0 {
		return advice.Errorf("there already is a different catalog %s", r.Name).Detail(changes...).
			Try("Choose another name, or give the same flags to:", advice.Plugin("olmv1", "update", "catalog", r.Name, "--image", r.Image))
	}
	return err
}
