package graph

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	ranges "github.com/Masterminds/semver/v3"
	"github.com/blang/semver/v4"
)

// A Selector is what a user types to pick a bundle: a version, a range or a
// bundle's name. The zero Selector matches every bundle.
type Selector struct {
	text    string
	version *semver.Version
	within  *ranges.Constraints
}

var bundleName = regexp.MustCompile(`^[a-z][a-z0-9.-]*[.-]v?[0-9][a-z0-9.-]*$`)

// ParseSelector reads an exact version (1.2.3, v1.2.3), a range in OLM v1's
// syntax (1.2.x, ^1.2, ">=1.2, <2") or a bundle's name. An empty text and
// "latest" give the zero Selector.
func ParseSelector(text string) (Selector, error) {
	text = strings.TrimSpace(text)
	if text == "" || strings.EqualFold(text, "latest") {
		return Selector{}, nil
	}
	bare := text
	if text[0] == 'v' || text[0] == 'V' {
		bare = text[1:]
	}
	if version, err := semver.Parse(bare); err == nil {
		return Selector{text: bare, version: &version}, nil
	}
	if within, err := ranges.NewConstraint(bare); err == nil {
		return Selector{text: text, within: within}, nil
	}
	if bundleName.MatchString(text) {
		return Selector{text: text}, nil
	}
	return Selector{}, fmt.Errorf("%q is neither a version (1.2.3) nor a range (1.2.x, ^1.2, \">=1.2 <2\")", text)
}

// Named returns the Selector for the bundle of that name. An empty name gives the zero Selector.
func Named(name string) Selector { return Selector{text: name} }

func (s Selector) String() string { return s.text }

// IsZero reports whether the Selector leaves the choice open.
func (s Selector) IsZero() bool { return s.text == "" }

// IsRange reports whether the Selector can mean several versions.
func (s Selector) IsRange() bool { return s.within != nil }

// Version returns the exact version that the Selector names, if it names one.
func (s Selector) Version() (semver.Version, bool) {
	if s.version == nil {
		return semver.Version{}, false
	}
	return *s.version, true
}

// Matches reports whether the entry is among those selected. A version typed
// without build metadata matches every build of it.
func (s Selector) Matches(entry Entry) bool {
	switch {
	case s.IsZero():
		return true
	case s.version != nil:
		return s.version.Equals(entry.Version) && (len(s.version.Build) == 0 || slices.Equal(s.version.Build, entry.Version.Build))
	case s.within != nil:
		version, err := ranges.NewVersion(entry.Version.String())
		return err == nil && s.within.Check(version)
	default:
		return entry.Name == s.text
	}
}
