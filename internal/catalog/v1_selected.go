package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// In returns the ClusterCatalogs that a selector matches, less those that are
// set to Unavailable. Each channel's head is what OLM v1 would install from it.
func (d *Catalogd) In(selector labels.Selector) Library {
	return &selected{catalogd: d, selector: selector}
}

type selected struct {
	catalogd *Catalogd
	selector labels.Selector
	listing  memo[struct{}, []*ocv1.ClusterCatalog]
}

func (s *selected) Read(ctx context.Context, query Query) ([]*Catalog, error) {
	objects, err := s.named(ctx, query.Catalog)
	if err != nil {
		return nil, err
	}
	catalogs := make([]*Catalog, len(objects))
	failures := make([]error, len(objects))
	var group sync.WaitGroup
	for i, object := range objects {
		group.Go(func() { catalogs[i], failures[i] = s.catalogd.read(ctx, object, query) })
	}
	group.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// With nothing to show, the cause is the answer.
	if len(objects) > 0 && !slices.Contains(failures, nil) {
		return nil, allFailed(failures)
	}
	for i, err := range failures {
		if err != nil {
			catalogs[i] = &Catalog{Ref: Ref{Name: objects[i].Name}, Faults: []Fault{{Problem: err.Error()}}}
			if !olm.IsServing(objects[i]) {
				catalogs[i].Faults = append(catalogs[i].Faults, Fault{Problem: "until it is, OLM v1 resolves no extension that selects it"})
			}
		}
	}
	return catalogs, nil
}

func allFailed(failures []error) error {
	explained := advice.On(failures[0])
	for _, err := range failures[1:] {
		explained.Detail(err.Error())
	}
	return explained
}

func (s *selected) named(ctx context.Context, named Ref) ([]*ocv1.ClusterCatalog, error) {
	all, err := s.listing.get(struct{}{}, func() ([]*ocv1.ClusterCatalog, error) {
		all, err := kube.List[ocv1.ClusterCatalog](ctx, s.catalogd.cluster)
		slices.SortFunc(all, func(a, b *ocv1.ClusterCatalog) int { return cmp.Compare(a.Name, b.Name) })
		return all, err
	})
	if err != nil {
		return nil, fmt.Errorf("list ClusterCatalogs: %w", err)
	}
	var found []*ocv1.ClusterCatalog
	var names []string
	for _, each := range all {
		names = append(names, each.Name)
		if (s.selector == nil || s.selector.Matches(labels.Set(each.Labels))) && (each.Name == named.Name || (named.Name == "" && olm.IsEnabled(each))) {
			found = append(found, each)
		}
	}
	switch {
	case len(found) > 0 || named.Name == "":
		return found, nil
	case slices.Contains(names, named.Name):
		return nil, fmt.Errorf("catalog %s does not match the selector %s", named.Name, s.selector)
	default:
		return nil, advice.Errorf("there is no ClusterCatalog %q", named.Name).Detail(advice.DidYouMean(named.Name, names), advice.List("catalogs", names))
	}
}
