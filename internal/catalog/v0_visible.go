package catalog

import (
	"context"
	"slices"
	"sync"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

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
	return nil, advice.Errorf("no catalog %q is in sight", nameOf(query.Catalog)).
		Detail(advice.DidYouMean(query.Catalog.Name, names), advice.List("catalogs", choices)).
		Try("A namespace sees its own catalogs and the global ones.", advice.Plugin("catalog", "list", "-A"))
}
