// Package check defines findings, and holds the pure checks of a bundle
// against a cluster that preflight and diagnosis share.
package check

import (
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Severity says what a finding means for the command that made it.
type Severity string

// The severities. Only an Error stops a command.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
	// Skipped marks a check that could not run, which is not the same as passing.
	Skipped Severity = "skipped"
)

// Finding is one thing that a user should know.
type Finding struct {
	Code     Code       `json:"code"`
	Severity Severity   `json:"severity"`
	Object   kube.Ref   `json:"object,omitzero"`
	Summary  string     `json:"summary"`
	Evidence []string   `json:"evidence,omitempty"`
	Fix      advice.Fix `json:"fix,omitzero"`
	// Consequences are the findings that this one explains.
	Consequences []Finding `json:"consequences,omitempty"`
}

// Warnf returns a warning.
func Warnf(code Code, format string, args ...any) Finding {
	return Finding{Code: code, Severity: Warning, Summary: fmt.Sprintf(format, args...)}
}

// Notef returns a finding that merely informs.
func Notef(code Code, format string, args ...any) Finding {
	return Finding{Code: code, Severity: Info, Summary: fmt.Sprintf(format, args...)}
}

// NotRun reports that checks could not run, and why.
func NotRun(why string, codes ...Code) []Finding {
	findings := make([]Finding, len(codes))
	for i, code := range codes {
		findings[i] = Finding{Code: code, Severity: Skipped, Summary: why}
	}
	return findings
}

// Errors returns the findings that stop a command.
func Errors(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != Error })
}

// Failure is an error that findings explain.
type Failure struct {
	Cause    error
	Findings []Finding
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

const mostEvidence = 25

// Abridge keeps a list of evidence readable.
func Abridge(lines []string) []string {
	if len(lines) <= mostEvidence {
		return lines
	}
	return append(lines[:mostEvidence:mostEvidence], fmt.Sprintf("and %d more", len(lines)-mostEvidence))
}

// UnseenVersion says that a chart lacks the installed version.
func UnseenVersion() []Finding {
	return NotRun("you may not see which version is installed", "installed-version")
}
