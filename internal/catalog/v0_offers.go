package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Offers returns the catalogs that offer a package to a namespace, or all that
// it sees if pkg is empty. They come in OLM's order for dependencies: by
// priority, then local before global, then by name.
func (r *Reader) Offers(ctx context.Context, namespace, pkg string) ([]Offer, error) {
	manifests, err := r.listManifests(ctx, manifestQuery{namespace: namespace, pkg: pkg})
	if err != nil {
		return nil, err
	}
	var offers []Offer
	for _, manifest := range manifests {
		if offer := (Offer{Ref: refOf(manifest)}); !slices.Contains(offers, offer) {
			offers = append(offers, offer)
		}
	}
	if len(offers) < 2 {
		return offers, nil
	}
	for i, offer := range offers {
		source, err := kube.Get[v1alpha1.CatalogSource](ctx, r.cluster, offer.Ref.Namespace, offer.Ref.Name)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		if source != nil {
			offers[i].Priority = &source.Spec.Priority
		}
	}
	global := func(offer Offer) int {
		if offer.Ref.Namespace == namespace {
			return 0
		}
		return 1
	}
	slices.SortFunc(offers, func(a, b Offer) int {
		return cmp.Or(cmp.Compare(b.priority(), a.priority()), cmp.Compare(global(a), global(b)), cmp.Compare(a.Ref.Name, b.Ref.Name))
	})
	return offers, nil
}

// PackageNames returns the packages that a namespace sees, sorted.
func (r *Reader) PackageNames(ctx context.Context, namespace string) ([]string, error) {
	manifests, err := r.listManifests(ctx, manifestQuery{namespace: namespace})
	names := make([]string, len(manifests))
	for i, manifest := range manifests {
		names[i] = manifest.Name
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
