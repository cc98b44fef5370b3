package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	mostSuggestions = 3
	mostChoices     = 40
)

// DidYouMean names the choices that are spelled nearly like the typed word,
// or returns "" when none is.
func DidYouMean(typed string, choices []string) string {
	typed = strings.ToLower(typed)
	distance := func(choice string) int { return levenshtein.ComputeDistance(typed, strings.ToLower(choice)) }
	tolerance := min(2, (len(typed)+1)/3)
	var near []string
	for _, choice := range choices {
		contained := len(typed) >= 3 && strings.Contains(strings.ToLower(choice), typed)
		if (contained || distance(choice) <= tolerance) && !slices.Contains(near, choice) {
			near = append(near, choice)
		}
	}
	if len(near) == 0 {
		return ""
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return "did you mean " + strings.Join(near[:min(len(near), mostSuggestions)], " or ") + "?"
}

// List shows the choices under a label, cutting a long list short.
// It returns "" when there are none.
func List(label string, choices []string) string {
	switch {
	case len(choices) == 0:
		return ""
	case len(choices) > mostChoices:
		return fmt.Sprintf("%s: %s and %d more", label, strings.Join(choices[:mostChoices], ", "), len(choices)-mostChoices)
	default:
		return label + ": " + strings.Join(choices, ", ")
	}
}

// Count returns "1 hop" or "2 hops".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
