package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

// Offer is a catalog that has a package.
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
		return nameOf(o.Ref) + " (priority unknown)"
	}
	return fmt.Sprintf("%s (priority %d)", nameOf(o.Ref), *o.Priority)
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
		Try(fmt.Sprintf("Choose one with --catalog, as in --catalog %s.", nameOf(offers[0].Ref)))
}

// Highest is Best for catalogs that have been read.
func Highest(pkg string, catalogs []*Catalog) (*Catalog, error) {
	offers := make([]Offer, len(catalogs))
	for i, each := range catalogs {
		offers[i] = Offer{Ref: each.Ref, Priority: each.Priority}
	}
	best, err := Best(pkg, offers)
	if err != nil {
		return nil, err
	}
	return catalogs[slices.IndexFunc(catalogs, func(c *Catalog) bool { return c.Ref == best })], nil
}
