package olmv0

import (
	"context"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

const codeCatalogInUse check.Code = "catalog-in-use"

// RemoveCatalogRequest says which catalog to remove.
type RemoveCatalogRequest struct {
	Name string
	// Yes consents to removing a catalog that Subscriptions use.
	Yes            bool
	IgnoreNotFound bool
	Wait           bool
}

// PlanRemoveCatalog plans the removal of a CatalogSource.
func PlanRemoveCatalog(ctx context.Context, cluster *kube.Cluster, request RemoveCatalogRequest) (*plan.Plan, error) {
	ref := catalog.Ref{Namespace: cluster.Namespace, Name: request.Name}
	source, err := kube.Get[v1alpha1.CatalogSource](ctx, cluster, ref.Namespace, ref.Name)
	switch {
	case err != nil:
		return nil, err
	case source == nil && request.IgnoreNotFound:
		return &plan.Plan{Summary: fmt.Sprintf("There is no catalog %s to remove", ref), Steps: []plan.Step{}}, nil
	case source == nil:
		return nil, noSuchCatalog(ctx, cluster, ref.Namespace, ref.Name)
	}
	users, skipped, err := subscribersOf(ctx, cluster, ref)
	if err != nil {
		return nil, err
	}
	p := &plan.Plan{Summary: "Remove catalog " + ref.String(), Findings: skipped}
	if len(users) > 0 {
		inUse := check.Warnf(codeCatalogInUse, "catalog %s is used by %s; the operators keep running, but OLM can resolve nothing more in their namespaces",
			ref, advice.Count(len(users), "Subscription"))
		inUse.Evidence = users
		p.Note(inUse)
	}
	step := plan.Delete(cluster, source, request.Wait)
	step.Do = func(ctx context.Context, run *plan.Run) error {
		if len(users) > 0 && !request.Yes {
			if err := run.Consent(ctx, fmt.Sprintf("Remove catalog %s regardless?", ref), "removing a catalog that is in use needs your consent"); err != nil {
				return err
			}
		}
		if err := removeCatalog(ctx, run, cluster, source, request.Wait); err != nil {
			return err
		}
		run.Announce(step.Object, "removed")
		return nil
	}
	p.Add(step)
	return p, nil
}

// subscribersOf names the Subscriptions to a catalog, in as many namespaces as the user may see.
func subscribersOf(ctx context.Context, c client.Client, ref catalog.Ref) (users []string, skipped []check.Finding, err error) {
	subscriptions, err := kube.List[v1alpha1.Subscription](ctx, c)
	if apierrors.IsForbidden(err) {
		skipped = check.NotRun("you may not list Subscriptions in other namespaces", codeCatalogInUse)
		if subscriptions, err = kube.List[v1alpha1.Subscription](ctx, c, client.InNamespace(ref.Namespace)); apierrors.IsForbidden(err) {
			return nil, check.NotRun("you may not list Subscriptions", codeCatalogInUse), nil
		}
	}
	for _, subscription := range subscriptions {
		if subscription.Spec != nil && olm.CatalogOf(subscription) == ref {
			users = append(users, kube.RefTo(subscription).String())
		}
	}
	return users, skipped, err
}

// removeCatalog deletes a CatalogSource and, if wait is set, waits until it and its pods are gone.
func removeCatalog(ctx context.Context, run *plan.Run, cluster *kube.Cluster, source client.Object, wait bool) error {
	if _, err := plan.Remove(ctx, cluster, source); err != nil || !wait {
		return err
	}
	pods, err := kube.List[corev1.Pod](ctx, cluster, client.InNamespace(source.GetNamespace()), client.MatchingLabels{olm.CatalogPodLabel: source.GetName()})
	if err := unlessForbidden(err); err != nil {
		return err
	}
	leaving := []client.Object{source}
	for _, pod := range pods {
		leaving = append(leaving, pod)
	}
	return unlessForbidden(run.AwaitGone(ctx, cluster, leaving, false))
}
