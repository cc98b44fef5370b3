package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
)

// Labels that the package server puts on each PackageManifest.
const (
	catalogLabel          = "catalog"
	catalogNamespaceLabel = "catalog-namespace"
)

// globalHint is the cache entry that holds the namespace of the global catalogs.
const globalHint = "global namespace"

// In returns the catalogs that a namespace sees, or all of the cluster's if it is empty.
func (r *Reader) In(namespace string) Library { return &visible{reader: r, namespace: namespace} }

type visible struct {
	reader    *Reader
	namespace string
	refs      memo[string, []Ref]
}

func (v *visible) Read(ctx context.Context, query Query) ([]*Catalog, error) {
	refs, err := v.named(ctx, query)
	if err != nil {
		return nil, err
	}
	catalogs := make([]*Catalog, len(refs))
	var group sync.WaitGroup
	for i, ref := range refs {
		group.Go(func() { catalogs[i] = v.read(ctx, ref, query) })
	}
	group.Wait()
	return catalogs, context.Cause(ctx)
}

func (v *visible) read(ctx context.Context, ref Ref, query Query) *Catalog {
	catalog, err := v.reader.open(ctx, reading{ref: ref, detail: query.Detail, pkg: query.Package}, v.namespace)
	if err != nil {
		return &Catalog{Ref: ref, Faults: []Fault{{Problem: err.Error()}}}
	}
	if query.Detail == Descriptions && catalog.Uncharted == "" {
		// Without the package server, each CSV takes a call of its own.
		manifests, _ := v.reader.listManifests(ctx, manifestQuery{namespace: v.namespace, pkg: query.Package})
		described := *catalog
		described.csvs = headsFirst{heads: fromManifests(ref, manifests, "").csvs, rest: catalog.csvs}
		return &described
	}
	return catalog
}

// named returns the catalogs that the query names.
func (v *visible) named(ctx context.Context, query Query) ([]Ref, error) {
	if named := query.Catalog; named.Namespace != "" && v.reader.site(ctx, named.Namespace).source(named) != nil {
		return []Ref{named}, nil
	}
	all, err := v.refs.get(v.namespace, func() ([]Ref, error) { return v.discover(ctx) })
	if err != nil {
		return nil, explainDiscovery(err)
	}
	refs := slices.DeleteFunc(slices.Clone(all), func(ref Ref) bool { return !IsNamed(ref, query.Catalog) })
	if len(refs) > 0 || query.Catalog.Name == "" {
		return refs, nil
	}
	var names, choices []string
	for _, ref := range all {
		names, choices = append(names, ref.Name), append(choices, ref.String())
	}
	return nil, advice.Errorf("no catalog %q is in sight", (&Catalog{Ref: query.Catalog}).String()).
		Detail(advice.DidYouMean(query.Catalog.Name, names), advice.List("catalogs", choices)).
		Try("A namespace sees its own catalogs and the global ones.", advice.Plugin("catalog", "list", "-A"))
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
		refs[i] = Ref{Namespace: stub.Labels[catalogNamespaceLabel], Name: stub.Labels[catalogLabel]}
	}
	return refs, err
}

// CountListed returns how many of a catalog's packages the package server lists right now.
func CountListed(ctx context.Context, c client.Reader, ref Ref) (int, error) {
	stubs, err := listStubs(ctx, c, client.InNamespace(ref.Namespace), client.MatchingLabels{catalogLabel: ref.Name, catalogNamespaceLabel: ref.Namespace})
	return len(stubs), err
}

// listStubs lists only the metadata of PackageManifests, which is a small part of their size.
func listStubs(ctx context.Context, c client.Reader, options ...client.ListOption) ([]metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(packagesv1.SchemeGroupVersion.WithKind("PackageManifestList"))
	err := c.List(ctx, &list, options...)
	return list.Items, err
}
