package graph_test

import (
	"regexp"
	"strings"
	"testing"

	ranges "github.com/Masterminds/semver/v3"
	"github.com/blang/semver/v4"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func addVersions(f *testing.F) {
	for _, text := range []string{
		"", "latest", "1.2.3", "V1.2.3-rc.1+7", "1.02", "1.*", "x", "^1.2", "~>1", "!=1.2.3", ">=1.2, <2", "1.x || 3.x", "1 - 2.*", "app.v1.2.3", "1.x.2|3",
	} {
		f.Add(text, "1.2.3")
	}
}

// FuzzParseRange holds each accepted range against the CRD's grammar, and against the meaning of what was typed.
func FuzzParseRange(f *testing.F) {
	const (
		part  = `(0|[1-9]\d*|[xX])`
		words = `[\dA-Za-z-]+(\.[\dA-Za-z-]+)*`
		term  = `(=|!=|[<>]=?|=[<>]|~>?|\^)? ?v?` + part + `(\.` + part + `){0,2}(-` + words + `)?(\+` + words + `)?`
	)
	grammar := regexp.MustCompile(`^` + term + `( ?( |,|\|\|) ?` + term + `)*$`)
	addVersions(f)
	f.Fuzz(func(t *testing.T, text, probe string) {
		parsed, err := graph.ParseRange(text)
		if err != nil || parsed.IsZero() {
			return
		}
		g := NewWithT(t)
		g.Expect(grammar.MatchString(parsed.String())).To(BeTrue(), "the CRD would refuse %q", parsed)
		g.Expect(len(parsed.String())).To(BeNumerically("<=", 64))
		g.Expect(graph.ParseRange(parsed.String())).To(HaveField("String()", parsed.String()))

		typed, typedErr := ranges.NewConstraint(strings.TrimPrefix(text, "V"))
		version, versionErr := ranges.StrictNewVersion(probe)
		if same, err := semver.Parse(probe); err == nil && typedErr == nil && versionErr == nil {
			g.Expect(parsed.Contains(same)).To(Equal(typed.Check(version)))
		}
	})
}

func FuzzParseSelector(f *testing.F) {
	addVersions(f)
	f.Fuzz(func(t *testing.T, text, probe string) {
		parsed, err := graph.ParseSelector(text)
		if err != nil {
			return
		}
		g := NewWithT(t)
		again, err := graph.ParseSelector(parsed.String())
		g.Expect(err).NotTo(HaveOccurred(), "a suggested command repeats the selector")
		if version, err := semver.Parse(probe); err == nil {
			g.Expect(again.Matches(graph.Entry{Version: version})).To(Equal(parsed.Matches(graph.Entry{Version: version})))
		}
		if version, exact := parsed.Version(); exact {
			g.Expect(parsed.Matches(graph.Entry{Version: version})).To(BeTrue())
		}
	})
}

// FuzzSkipRange feeds what a catalog's author wrote to the library that OLM uses, which must not take the plugin down.
func FuzzSkipRange(f *testing.F) {
	for _, text := range []string{"<1.2.3", ">=1.0.0 <2.0.0 || 3.x", "<v1.14.0", "> 1.x", "!1.2.3", "||", "<2.0.0 || || >3.0.0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		head := graph.Entry{Name: "head", Version: semver.MustParse("9.0.0"), SkipRange: text}
		path, err := pkg(graph.Channel{Name: "s", Entries: []graph.Entry{head}}).Path("s", entry("2.5.0"))
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		if _, err := semver.ParseRange(text); err != nil {
			g.Expect(path).To(BeEmpty())
		}
	})
}
