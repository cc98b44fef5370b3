package harness

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"sigs.k8s.io/yaml"
)

// Result is what a command did.
type Result struct {
	Command        string
	Stdout, Stderr string
	// ExitCode is -1 while the command runs, and after a signal killed it.
	ExitCode int
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\n--- stdout\n%s--- stderr\n%s--- exit code %d", r.Command, r.Stdout, r.Stderr, r.ExitCode)
}

// Rows splits Stdout into lines, and those at white space.
func (r Result) Rows() (rows [][]string) {
	for line := range strings.Lines(r.Stdout) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

// Decode reads Stdout, as JSON or YAML, into what target points to.
func (r Result) Decode(target any) {
	GinkgoHelper()
	Expect(yaml.Unmarshal([]byte(r.Stdout), target)).To(Succeed(), "decoding\n%s", r)
}

// ExitWith matches a Result's exit code, and whatever else is given.
func ExitWith(code int, also ...OmegaMatcher) OmegaMatcher {
	exit := resultMatcher(fmt.Sprintf("exit with %d", code), func(r Result) (bool, error) { return r.ExitCode == code, nil })
	return And(append([]OmegaMatcher{exit}, also...)...)
}

// Pass is ExitWith(0, ...).
func Pass(also ...OmegaMatcher) OmegaMatcher { return ExitWith(0, also...) }

// FailWith matches exit code 1 with each of the texts on stderr.
func FailWith(texts ...string) OmegaMatcher { return ExitWith(1, Stderr(texts...)) }

// Stdout matches a Result whose stdout holds each of the texts.
func Stdout(texts ...string) OmegaMatcher { return containing("stdout", stdoutOf, texts) }

// Stderr matches a Result whose stderr holds each of the texts.
func Stderr(texts ...string) OmegaMatcher { return containing("stderr", stderrOf, texts) }

// StdoutShould applies any matcher to a Result's stdout.
func StdoutShould(matcher OmegaMatcher) OmegaMatcher { return matching("stdout", stdoutOf, matcher) }

// StderrShould applies any matcher to a Result's stderr.
func StderrShould(matcher OmegaMatcher) OmegaMatcher { return matching("stderr", stderrOf, matcher) }

func stdoutOf(r Result) string { return r.Stdout }
func stderrOf(r Result) string { return r.Stderr }

func containing(stream string, read func(Result) string, texts []string) OmegaMatcher {
	var each []OmegaMatcher
	for _, text := range texts {
		each = append(each, resultMatcher(fmt.Sprintf("print %q on %s", text, stream), func(r Result) (bool, error) {
			return strings.Contains(read(r), text), nil
		}))
	}
	return And(each...)
}

func matching(stream string, read func(Result) string, matcher OmegaMatcher) OmegaMatcher {
	return resultMatcher(fmt.Sprintf("have a %s that satisfies %T%+v", stream, matcher, matcher), func(r Result) (bool, error) {
		return matcher.Match(read(r))
	})
}

// resultMatcher shows the command's whole output, which Gomega would truncate.
func resultMatcher(expectation string, matches func(Result) (bool, error)) OmegaMatcher {
	return gcustom.MakeMatcher(matches).WithTemplate("Expected the command {{.To}} {{.Data}}:\n{{.Actual}}", expectation)
}
