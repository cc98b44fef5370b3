package olm

import (
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// A Requirement is a condition that one bundle in the namespace must meet.
// Exactly one field is set. The JSON form is that of an olm.constraint property.
type Requirement struct {
	Package *PackageRange `json:"package,omitempty"`
	API     *API          `json:"gvk,omitempty"`
	Label   string        `json:"label,omitempty"`
	All     *Compound     `json:"all,omitempty"`
	Any     *Compound     `json:"any,omitempty"`
	Not     *Compound     `json:"not,omitempty"`
	CEL     *Expression   `json:"cel,omitempty"`
}

// PackageRange is some versions of a package.
type PackageRange struct {
	Name  string `json:"packageName"`
	Range string `json:"versionRange"`
}

// Compound holds the parts of a combined Requirement.
type Compound struct {
	Parts []Requirement `json:"constraints"`
}

// Expression is a rule in the Common Expression Language.
type Expression struct {
	Rule string `json:"rule"`
}

// Decidable reports whether MetBy can be trusted. Only OLM evaluates CEL.
func (r Requirement) Decidable() bool {
	for _, compound := range []*Compound{r.All, r.Any, r.Not} {
		if compound != nil && slices.ContainsFunc(compound.Parts, func(part Requirement) bool { return !part.Decidable() }) {
			return false
		}
	}
	return r.CEL == nil
}

// MetBy reports whether the bundle satisfies the requirement.
func (r Requirement) MetBy(bundle Traits) bool {
	met := func(part Requirement) bool { return part.MetBy(bundle) }
	switch {
	case r.Package != nil:
		return bundle.Package == r.Package.Name && graph.Covers(r.Package.Range, bundle.Version)
	case r.API != nil:
		return slices.Contains(bundle.Provides, *r.API)
	case r.All != nil:
		return !slices.ContainsFunc(r.All.Parts, func(part Requirement) bool { return !met(part) })
	case r.Any != nil:
		return slices.ContainsFunc(r.Any.Parts, met)
	case r.Not != nil:
		return !slices.ContainsFunc(r.Not.Parts, met)
	default:
		return slices.Contains(bundle.Labels, r.Label)
	}
}

func (r Requirement) String() string {
	switch {
	case r.Package != nil:
		return "package " + r.Package.Name + " " + r.Package.Range
	case r.API != nil:
		return "API " + r.API.String()
	case r.All != nil:
		return r.All.describe("all")
	case r.Any != nil:
		return r.Any.describe("any")
	case r.Not != nil:
		return r.Not.describe("none")
	case r.CEL != nil:
		return "an operator for which " + r.CEL.Rule
	default:
		return "label " + r.Label
	}
}

func (c Compound) describe(quantifier string) string {
	parts := make([]string, len(c.Parts))
	for i, part := range c.Parts {
		parts[i] = part.String()
	}
	return quantifier + " of (" + strings.Join(parts, ", ") + ")"
}

// Needs reports whether the other bundle meets one of t's requirements.
func (t Traits) Needs(other Traits) bool {
	return slices.ContainsFunc(t.Requires, func(r Requirement) bool { return r.Decidable() && r.MetBy(other) })
}
