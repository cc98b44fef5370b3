package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// globalHint is the cache entry that holds the namespace of the global catalogs.
const globalHint = "global namespace"

// discover finds the namespace's own catalogs and the global ones. Only the
// package server knows which namespace is the global one, so its last answer is
// surveyed while it is asked for the packages of any other.
func (v *visible) discover(ctx context.Context) ([]Ref, error) {
	cluster := v.reader.cluster
	hints := newCache(cluster.CacheDir, cluster.Identity())
	namespaces := []string{v.namespace}
	if global, found := recall[string](hints, globalHint); found && v.namespace != "" && global != v.namespace {
		namespaces = append(namespaces, global)
	}
	var early sync.WaitGroup
	defer early.Wait()
	for _, namespace := range namespaces {
		early.Go(func() { v.reader.site(ctx, namespace) })
	}
	listed, err := v.listedOutside(ctx, namespaces)
	if err != nil {
		return nil, err
	}
	if len(listed) > 0 && v.namespace != "" {
		global := listed[0].Namespace
		if at := v.reader.site(ctx, global); at.sourcesErr == nil && at.podsErr == nil {
			record(hints, globalHint, global)
		}
		namespaces = []string{v.namespace}
	}
	if slices.ContainsFunc(namespaces, func(namespace string) bool { return v.reader.site(ctx, namespace).sourcesErr != nil }) {
		if listed, err = v.listedOutside(ctx, nil); err != nil {
			return nil, err
		}
	}
	for _, ref := range listed {
		namespaces = append(namespaces, ref.Namespace)
	}
	var refs []Ref
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		// CatalogSources also show the catalogs that are new, or broken.
		at := v.reader.site(ctx, namespace)
		for _, source := range at.sources {
			refs = append(refs, client.ObjectKeyFromObject(source))
		}
		if at.sourcesErr != nil {
			refs = append(refs, slices.DeleteFunc(slices.Clone(listed), func(ref Ref) bool { return ref.Namespace != namespace })...)
		}
	}
	slices.SortFunc(refs, func(a, b Ref) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace)) })
	return slices.Compact(refs), nil
}

// listedOutside returns the catalog of each package that the package server lists, less those of some namespaces.
func (v *visible) listedOutside(ctx context.Context, namespaces []string) ([]Ref, error) {
	options := []client.ListOption{client.InNamespace(v.namespace)}
	// With no namespace to leave out there is no requirement.
	if outside, err := labels.NewRequirement(catalogNamespaceLabel, selection.NotIn, namespaces); err == nil {
		options = append(options, client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*outside)})
	}
	stubs, err := listStubs(ctx, v.reader.cluster, options...)
	refs := make([]Ref, len(stubs))
	for i, stub := range stubs {
		refs[i] = refOfStub(stub)
	}
	return refs, err
}

func explainDiscovery(err error) error {
	explained := advice.Errorf("cannot find out which catalogs there are: %w", err)
	switch {
	case kube.IsNotServed(err):
		return explained.Detail("the cluster does not serve PackageManifests, so OLM v0 seems not to be installed").
			Try("--from-catalog browses a directory or an image without OLM.")
	case errors.As(err, new(*apierrors.StatusError)) && !apierrors.IsUnauthorized(err):
		return explained.Try("Name one with --catalog NAMESPACE/NAME, which works without the package server.")
	default:
		return explained
	}
}
