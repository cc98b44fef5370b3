package resolve

import (
	"maps"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// providers returns the bundles that meet a requirement, in OLM's order: the
// dependent's own catalog first, then default channels, packages by name, and
// each channel from its head down.
func (s *search) providers(home catalog.Ref, requirement olm.Requirement) []Member {
	var own, others []Member
	for _, each := range s.catalogs {
		if each.Ref == home {
			own = providersIn(each, requirement)
		} else {
			others = append(others, providersIn(each, requirement)...)
		}
	}
	return append(own, others...)
}

func providersIn(source *catalog.Catalog, requirement olm.Requirement) []Member {
	names := slices.Sorted(maps.Keys(source.Packages))
	if requirement.Package != nil {
		names = slices.DeleteFunc(names, func(name string) bool { return name != requirement.Package.Name })
	}
	var inDefault, elsewhere []Member
	seen := map[string]bool{}
	for _, name := range names {
		pkg := source.Packages[name]
		for _, channel := range pkg.PreferredChannels() {
			// A channel that OLM cannot order offers nothing.
			candidates, _ := channel.Candidates()
			for _, candidate := range candidates {
				bundle := pkg.Bundles[candidate.Name]
				if seen[bundle.Name] || !requirement.MetBy(bundle.Traits) {
					continue
				}
				seen[bundle.Name] = true
				if member := (Member{Traits: bundle.Traits, Catalog: source.Ref}); channel.Name == pkg.DefaultChannel {
					inDefault = append(inDefault, member)
				} else {
					elsewhere = append(elsewhere, member)
				}
			}
		}
	}
	return append(inDefault, elsewhere...)
}
