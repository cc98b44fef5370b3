package ui

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// Introduce shows a plan that is about to run. Its steps show as they happen,
// but what it deletes is listed first.
func (u *UI) Introduce(p *plan.Plan) {
	u.Note(p.Findings...)
	u.writePlan(u.errOut, p, u.colour, func(step plan.Step) bool { return step.Verb == plan.VerbDelete })
}

// DryRun prints the whole plan, as the result unless the plan has result lines for that.
func (u *UI) DryRun(p *plan.Plan) {
	u.Note(p.Findings...)
	stream := u.out
	if p.Rehearsed != nil {
		stream = u.errOut
	}
	u.writePlan(stream, p, false, func(plan.Step) bool { return true })
	for _, line := range p.Rehearsed {
		u.Result(line)
	}
	u.Noticef("Dry run: nothing was changed.")
}

func (u *UI) writePlan(stream io.Writer, p *plan.Plan, colour palette, shows func(plan.Step) bool) {
	var text strings.Builder
	text.WriteString(colour.bold(safeLine(p.Summary)) + "\n")
	for _, route := range p.Routes {
		if len(route.Hops) > 0 {
			text.WriteString(indent("  ", fmt.Sprintf("%s: %s", route.Package, route)))
		}
	}
	for _, step := range p.Steps {
		if shows(step) {
			text.WriteString(indent("  - ", step.Description))
		}
	}
	for _, grant := range p.Grants {
		text.WriteString(indent("  + ", "Allow "+grant))
	}
	for _, kept := range p.Kept {
		text.WriteString(indent("  = ", fmt.Sprintf("Keep %s: %s", kept.Object, kept.Reason)))
	}
	u.write(stream, text.String())
}

// StepObjects prints kind/name for each object that a plan writes.
func (u *UI) StepObjects(p *plan.Plan) {
	var names []string
	for _, step := range p.Steps {
		name := strings.ToLower(step.Object.Kind) + "/" + step.Object.Name
		if step.Object.Name != "" && step.Verb != plan.VerbWait && !slices.Contains(names, name) {
			names = append(names, name)
			u.Result(name)
		}
	}
}

// Propose shows what is wrong and every step of its repair, before the user is asked.
func (u *UI) Propose(p *plan.Plan) {
	for _, finding := range p.Findings {
		finding.Fix = advice.Fix{}
		u.Note(finding)
	}
	u.Noticef("")
	u.writePlan(u.errOut, p, u.colour, func(plan.Step) bool { return true })
}
