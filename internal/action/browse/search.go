package browse

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Match is a package that a search found, as the version that an install would get describes it.
type Match struct {
	Package string `json:"package"`
	Source
	Version     string   `json:"version"`
	DisplayName string   `json:"displayName"`
	Provider    string   `json:"provider"`
	Description string   `json:"description"`
	Keywords    []string `json:"keywords,omitempty"`
	Kinds       []string `json:"kinds,omitempty"`
	// Matched names the fields in which the words were found.
	Matched []string `json:"matched"`

	longDescription string
	score           int
}

// Search returns the packages that match every word, the best first.
func (b *Browser) Search(ctx context.Context, phrase string) ([]Match, error) {
	catalogs, err := b.offering(ctx, "", catalog.Descriptions)
	if err != nil {
		return nil, err
	}
	var candidates []Match
	for _, each := range catalogs {
		for _, name := range slices.Sorted(maps.Keys(each.Packages)) {
			candidate, err := summarise(ctx, each, each.Packages[name], b.featured(each.Packages[name]))
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if err != nil {
				b.note(check.Warnf(codeMetadata, "only the name of package %s was searched: %v", name, err))
			}
			candidate.Source = sourceOf(each, catalogs)
			candidates = append(candidates, candidate)
		}
	}
	return rank(candidates, phrase), nil
}

func summarise(ctx context.Context, source *catalog.Catalog, pkg *catalog.Package, head string) (Match, error) {
	match := Match{Package: pkg.Name}
	if head == "" {
		return match, nil
	}
	bundle, known := pkg.Bundles[head]
	if known {
		match.Version = bundle.Version.String()
	}
	apis := bundle.Provides
	csv, err := source.CSV(ctx, pkg, head)
	if err == nil {
		match.Version, match.DisplayName, match.Provider = csv.Spec.Version.String(), csv.Spec.DisplayName, csv.Spec.Provider.Name
		match.Description, match.longDescription, match.Keywords = shortDescription(csv), csv.Spec.Description, csv.Spec.Keywords
		apis = slices.Concat(apis, olm.OwnedAPIs(csv))
	}
	for _, api := range apis {
		match.Kinds = append(match.Kinds, api.Kind)
	}
	slices.Sort(match.Kinds)
	match.Kinds = slices.Compact(match.Kinds)
	if errors.Is(err, catalog.ErrNoCSV) {
		return match, nil
	}
	return match, err
}

func rank(candidates []Match, phrase string) []Match {
	words := strings.FieldsFunc(strings.ToLower(phrase), func(r rune) bool { return unicode.IsSpace(r) || r == ',' })
	var matches []Match
	for _, candidate := range candidates {
		if candidate.weigh(words) {
			matches = append(matches, candidate)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Package, b.Package)) })
	return matches
}

// weigh scores the match, and reports whether every word was found.
func (m *Match) weigh(words []string) bool {
	// Each weight exceeds what the fields below it usually add up to.
	fields := []struct {
		name   string
		weight int
		texts  []string
	}{
		{"name", 100, []string{m.Package, strings.TrimSuffix(m.Package, "-operator")}},
		{"display name", 30, []string{m.DisplayName}},
		{"kinds", 12, m.Kinds},
		{"keywords", 12, m.Keywords},
		{"provider", 8, []string{m.Provider}},
		{"description", 3, []string{m.Description}},
		{"long description", 1, []string{m.longDescription}},
	}
	found := map[string]bool{}
	for _, field := range fields {
		before := m.score
		for _, word := range words {
			if closeness := closeness(word, field.texts); closeness > 0 {
				m.score, found[word] = m.score+closeness*field.weight, true
			}
		}
		if m.score > before {
			m.Matched = append(m.Matched, field.name)
		}
	}
	if strings.Join(words, "-") == m.Package {
		m.score *= 10
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !found[word] })
}

// closeness is highest when the word is a whole text, less for a word of one, and least for part of a word.
func closeness(word string, texts []string) (best int) {
	for _, text := range texts {
		switch text = strings.ToLower(text); {
		case text == word:
			return 4
		case !strings.Contains(text, word):
		case slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), word):
			best = 2
		default:
			best = max(best, 1)
		}
	}
	return best
}
