package ui

import (
	"errors"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// Outcome is how a changing command ended.
type Outcome string

// The outcomes.
const (
	Planned   Outcome = "planned"
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
)

// Report is the document that a changing command prints with -o.
type Report struct {
	Outcome Outcome `json:"outcome"`
	Error   string  `json:"error,omitempty"`
	*plan.Plan
	// Results are the lines that would have gone to standard output.
	Results []string `json:"results,omitempty"`
}

// Fail turns the report into that of a command that an error ended, even before it had a plan.
func (r *Report) Fail(err error) *Report {
	r.Outcome, r.Error = Failed, err.Error()
	if r.Plan == nil {
		r.Plan = &plan.Plan{Steps: []plan.Step{}}
	}
	if failure, ok := errors.AsType[*check.Failure](err); ok {
		r.Note(failure.Findings...)
	}
	return r
}

// Recorder is a plan.Reporter that keeps standard output free for a Report.
type Recorder struct {
	*UI
	Report *Report
}

// Result adds a line to the report.
func (r Recorder) Result(line string) { r.Report.Results = append(r.Report.Results, line) }

// Note shows findings, and adds those that are new to the report.
func (r Recorder) Note(findings ...check.Finding) {
	r.UI.Note(findings...)
	for _, finding := range findings {
		if !slices.ContainsFunc(r.Report.Findings, func(f check.Finding) bool { return f.Code == finding.Code && f.Summary == finding.Summary }) {
			r.Report.Note(finding)
		}
	}
}
