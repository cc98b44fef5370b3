package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Offer is a catalog that a namespace can subscribe to.
type Offer struct {
	Ref Ref
	// Priority is nil when the user may not read the CatalogSource.
	Priority *int
}

func (o Offer) priority() int {
	if o.Priority == nil {
		return 0
	}
	return *o.Priority
}

func (o Offer) String() string {
	if o.Priority == nil {
		return o.name() + " (priority unknown)"
	}
	return fmt.Sprintf("%s (priority %d)", o.name(), *o.Priority)
}

func (o Offer) name() string { return (&Catalog{Ref: o.Ref}).String() }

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

// Best returns the offer of the highest priority among one or more.
// A tie is an error, and so is a priority that is unknown.
func Best(pkg string, offers []Offer) (Ref, error) {
	offers = slices.SortedStableFunc(slices.Values(offers), func(a, b Offer) int { return cmp.Compare(b.priority(), a.priority()) })
	unknown := slices.ContainsFunc(offers, func(o Offer) bool { return o.Priority == nil })
	var tied []string
	for _, offer := range offers {
		if unknown || offer.priority() == offers[0].priority() {
			tied = append(tied, offer.String())
		}
	}
	if len(tied) == 1 {
		return offers[0].Ref, nil
	}
	return Ref{}, advice.Errorf("several catalogs offer package %q, and none has the highest priority", pkg).
		Detail(tied...).
		Try(fmt.Sprintf("Choose one with --catalog, as in --catalog %s.", offers[0].name()))
}
