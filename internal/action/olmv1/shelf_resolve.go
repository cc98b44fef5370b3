package olmv1

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// resolve returns the bundle that OLM v1 chooses next.
func (s shelf) resolve(filter graph.Filter, installed graph.Entry) (release, error) {
	var firsts []release
	for _, each := range s.offers {
		if choices := each.Choices(filter, installed); len(choices) > 0 {
			firsts = append(firsts, release{choices[0], each})
		}
	}
	if len(firsts) == 0 {
		return release{}, s.noMatch(filter)
	}
	return bestOf(firsts)
}

// bestOf decides between catalogs. OLM v1 does not compare their versions.
func bestOf(firsts []release) (release, error) {
	order := func(a, b release) int {
		return cmp.Or(cmp.Compare(min(len(a.Deprecation), 1), min(len(b.Deprecation), 1)), cmp.Compare(b.offer.priority, a.offer.priority))
	}
	best := slices.MinFunc(firsts, order)
	tied := slices.DeleteFunc(slices.Clone(firsts), func(r release) bool { return order(r, best) != 0 })
	if len(tied) == 1 {
		return best, nil
	}
	tie := advice.Errorf("several catalogs of priority %d offer package %q, and OLM v1 chooses none of them", best.offer.priority, best.offer.Name)
	for _, each := range tied {
		tie.Detail(fmt.Sprintf("%s has %s", each.offer.source, each.Version))
	}
	name := best.offer.source.String()
	return release{}, tie.Try("Choose one, as with --catalog "+name).
		Try("Or prefer one for everyone.", advice.Plugin("olmv1", "update", "catalog", name, "--priority", fmt.Sprint(int64(best.offer.priority)+1)))
}

func (s shelf) noMatch(filter graph.Filter) error {
	sources := make([]*catalog.Catalog, len(s.offers))
	for i, each := range s.offers {
		sources[i] = each.source
	}
	return catalog.NoMatch(sources, s.pkg, filter)
}

// newestFirst returns the bundles that a filter admits in any catalog.
func (s shelf) newestFirst(filter graph.Filter) []graph.Entry {
	var entries []graph.Entry
	for _, each := range s.offers {
		entries = append(entries, each.Choices(filter, graph.Entry{})...)
	}
	slices.SortStableFunc(entries, func(a, b graph.Entry) int { return b.Version.Compare(a.Version) })
	return entries
}
