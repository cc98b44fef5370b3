package graph

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	ranges "github.com/Masterminds/semver/v3"
	"github.com/blang/semver/v4"
)

// longestRange is the limit of the ClusterExtension CRD.
const longestRange = 64

// A Range is the version of a ClusterExtension. The zero Range contains every
// version, pre-releases too; any other only the pre-releases that it asks for.
type Range struct {
	text   string
	within *ranges.Constraints
}

// ParseRange reads OLM v1's syntax: 1.2.3, 1.2.x, ^1.2, ~1.2, ">=1.2, <2", "1.x || 3.x".
// An empty text and "latest" give the zero Range.
func ParseRange(text string) (Range, error) {
	text = strings.Join(strings.Fields(text), " ")
	if text == "" || strings.EqualFold(text, "latest") {
		return Range{}, nil
	}
	spelled, valid := respell(strings.TrimSpace(strings.TrimPrefix(text, "V")))
	within, err := ranges.NewConstraint(spelled)
	if !valid || err != nil {
		return Range{}, fmt.Errorf("%q is neither a version (1.2.3) nor a range (1.2.x, ^1.2, \">=1.2, <2\")", text)
	}
	if len(spelled) > longestRange {
		return Range{}, fmt.Errorf("OLM v1 takes a range of at most %d characters, and this one has %d", longestRange, len(spelled))
	}
	return Range{text: spelled, within: within}, nil
}

// versionInRange captures the numbers and wildcards of a version, and then its pre-release and build.
var versionInRange = regexp.MustCompile(`([0-9xX*.]+)([-+][^ ,|]*)?`)

// respell rewrites what the library reads but the CRD refuses: ranges with a
// hyphen, asterisks and leading zeros. What has no other spelling is not valid.
func respell(text string) (spelled string, valid bool) {
	within, err := ranges.NewConstraint(text)
	if err != nil {
		return "", false
	}
	if strings.Contains(text, " - ") {
		text = within.String()
	}
	valid = !strings.Contains(strings.ReplaceAll(text, "||", ""), "|")
	spelled = versionInRange.ReplaceAllStringFunc(text, func(version string) string {
		match := versionInRange.FindStringSubmatch(version)
		parts := strings.Split(strings.ReplaceAll(match[1], "*", "x"), ".")
		for i, part := range parts {
			if number, err := strconv.ParseUint(part, 10, 64); err == nil {
				parts[i] = strconv.FormatUint(number, 10)
			} else if !strings.EqualFold(part, "x") {
				valid = false
			}
		}
		return strings.Join(parts, ".") + match[2]
	})
	return spelled, valid
}

// Exactly returns the Range that pins a version. OLM v1 cannot pin one build of it.
func Exactly(version semver.Version) Range {
	version.Build = nil
	within, _ := ranges.NewConstraint(version.String())
	return Range{text: version.String(), within: within}
}

// String returns the Range as a ClusterExtension holds it.
func (r Range) String() string { return r.text }

// IsZero reports whether the Range leaves the choice open.
func (r Range) IsZero() bool { return r.text == "" }

// IsPin reports whether the Range is one whole version.
func (r Range) IsPin() bool {
	_, err := semver.Parse(strings.TrimLeft(r.text, "= v"))
	return err == nil
}

// Contains reports whether a version is in the Range. Build metadata plays no part.
func (r Range) Contains(version semver.Version) bool {
	if r.within == nil {
		return r.IsZero()
	}
	converted, err := ranges.NewVersion(version.String())
	return err == nil && r.within.Check(converted)
}
