// Package resolve predicts how OLM v0 meets the dependencies in a namespace,
// so that a command can show them, or refuse, before it creates anything.
// The InstallPlan that OLM makes remains the authority.
package resolve

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// searchLimit bounds the backtracking. Real catalogs need a few dozen tries.
const searchLimit = 20_000

// ErrUndecided says that the search was given up.
var ErrUndecided = errors.New("the dependencies have too many combinations to try")

// Member is a bundle that is, or would be, installed in the namespace.
type Member struct {
	olm.Traits
	Catalog catalog.Ref
	// Upgrades are the bundles that its Subscription allows next, best first.
	Upgrades []olm.Traits
	// NeededBy names the bundle that brought in a new dependency.
	NeededBy string
}

// Conflict says why no set of bundles will do.
type Conflict struct {
	// Bundle cannot be installed, or cannot stay.
	Bundle olm.Traits
	// Rival is the member that stands in its way, if there is one.
	Rival *olm.Traits
	// Clash is set when the two provide the same API.
	Clash  bool
	Reason string
}

func (c *Conflict) Error() string { return c.Bundle.Name + " " + c.Reason }

// Solve returns the members, in their order, and then the dependencies that OLM
// would add. A member is upgraded only when nothing else helps. The catalogs
// come in OLM's order of preference. Requirements that are not decidable count as met.
func Solve(members []Member, catalogs []*catalog.Catalog) ([]Member, error) {
	return (&search{catalogs: catalogs}).solve(members)
}

type search struct {
	catalogs []*catalog.Catalog
	tries    int
}

func (s *search) solve(members []Member) ([]Member, error) {
	if s.tries++; s.tries > searchLimit {
		return nil, ErrUndecided
	}
	conflict, remedies := s.firstConflict(members)
	if conflict == nil {
		return members, nil
	}
	var deepest error
	for _, remedy := range remedies {
		solved, err := s.solve(remedy.members)
		if err == nil || errors.Is(err, ErrUndecided) {
			return solved, err
		}
		// When the preferred provider fails, its own trouble is the better explanation.
		if deepest == nil && remedy.adds {
			deepest = err
		}
	}
	if deepest != nil {
		return nil, deepest
	}
	return nil, conflict
}

// remedy is the namespace after one attempt to settle a conflict.
type remedy struct {
	members []Member
	adds    bool
}

func (s *search) firstConflict(members []Member) (*Conflict, []remedy) {
	for i, member := range members {
		for j, earlier := range members[:i] {
			if api, shared := sharedAPI(member.Traits, earlier.Traits); shared {
				reason := fmt.Sprintf("provides API %s, and so does %s; a namespace can have only one provider", api, earlier.Name)
				return &Conflict{Bundle: member.Traits, Rival: &earlier.Traits, Clash: true, Reason: reason}, append(upgrades(members, j), upgrades(members, i)...)
			}
		}
	}
	for i, member := range members {
		for _, requirement := range member.Requires {
			if requirement.Decidable() && !slices.ContainsFunc(members, func(m Member) bool { return requirement.MetBy(m.Traits) }) {
				return s.unmet(members, i, requirement)
			}
		}
	}
	return nil, nil
}

func (s *search) unmet(members []Member, dependent int, requirement olm.Requirement) (*Conflict, []remedy) {
	needy := members[dependent]
	conflict := &Conflict{Bundle: needy.Traits, Reason: fmt.Sprintf("requires %s, which no catalog offers", requirement)}
	rivalIs := func(rival Member) {
		conflict.Rival = &rival.Traits
		conflict.Reason = fmt.Sprintf("requires %s, which rules out %s", requirement, rival.Name)
	}
	var remedies []remedy
	for _, provider := range s.providers(needy.Catalog, requirement) {
		if i := indexOf(members, provider.Package); i >= 0 {
			rivalIs(members[i])
			continue
		}
		provider.NeededBy = needy.Name
		remedies = append(remedies, remedy{members: append(slices.Clone(members), provider), adds: true})
	}
	for i, member := range members {
		if requirement.Package != nil && requirement.Package.Name == member.Package {
			rivalIs(member)
		}
		if slices.ContainsFunc(member.Upgrades, requirement.MetBy) || i == dependent {
			remedies = append(remedies, upgrades(members, i)...)
		}
	}
	return conflict, remedies
}

func upgrades(members []Member, i int) []remedy {
	var remedies []remedy
	for _, next := range members[i].Upgrades {
		upgraded := slices.Clone(members)
		upgraded[i] = Member{Traits: next, Catalog: members[i].Catalog}
		remedies = append(remedies, remedy{members: upgraded})
	}
	return remedies
}

func sharedAPI(a, b olm.Traits) (olm.API, bool) {
	for _, api := range a.Provides {
		if slices.Contains(b.Provides, api) {
			return api, true
		}
	}
	return olm.API{}, false
}

func indexOf(members []Member, pkg string) int {
	return slices.IndexFunc(members, func(m Member) bool { return m.Package == pkg })
}
