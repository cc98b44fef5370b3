package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

// pattern compiles an expression on first use, since the plugin starts on every TAB.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// linesOf makes evidence of a message.
func linesOf(message string) []string {
	return check.Abridge(only(mapped(strings.Split(message, "\n"), strings.TrimSpace), func(line string) bool { return line != "" }))
}

func containsAny(text string, fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(text, fragment) })
}
