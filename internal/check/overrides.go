package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

// Overrides are the preflight checks that may not stop a command.
type Overrides []Code

// ParseOverrides reads a comma-separated list of checks, or "all".
func ParseOverrides(text string) (Overrides, error) {
	var overrides Overrides
	for word := range strings.SplitSeq(strings.ToLower(text), ",") {
		switch code := Code(strings.TrimSpace(word)); {
		case code == "", code == "false":
		case code == "all", code == "true":
			overrides = append(overrides, Preflight()...)
		case slices.Contains(Preflight(), code):
			overrides = append(overrides, code)
		default:
			return nil, fmt.Errorf("there is no check %q; the checks are %s", code, Overrides(Preflight()))
		}
	}
	return overrides, nil
}

func (o Overrides) String() string {
	names := make([]string, len(o))
	for i, code := range o {
		names[i] = string(code)
	}
	return strings.Join(names, ",")
}

// Judge returns the findings to show, with overridden errors turned into
// warnings, and a *Failure if any error remains.
func (o Overrides) Judge(findings []Finding) ([]Finding, error) {
	var shown, fatal []Finding
	var failed Overrides
	for _, finding := range findings {
		switch {
		case finding.Severity != Error:
			shown = append(shown, finding)
		case slices.Contains(o, finding.Code):
			finding.Severity = Warning
			shown = append(shown, finding)
		default:
			fatal = append(fatal, finding)
			if !slices.Contains(failed, finding.Code) {
				failed = append(failed, finding.Code)
			}
		}
	}
	if len(fatal) == 0 {
		return shown, nil
	}
	failure := &Failure{Cause: errors.New("preflight found " + advice.Count(len(fatal), "problem")), Findings: fatal}
	return shown, advice.On(failure).Try("To go on regardless, add --skip-preflight=" + failed.String())
}
