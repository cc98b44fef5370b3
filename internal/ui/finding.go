package ui

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

// Note shows findings, each once however often it is reported.
func (u *UI) Note(findings ...check.Finding) {
	for _, finding := range findings {
		finding.Summary = u.subject + finding.Summary
		text := u.penFor(u.errOut).finding(finding)
		var fresh bool
		u.update(func() { fresh, u.noted[text] = !u.noted[text], true })
		if fresh {
			u.write(u.errOut, text)
		}
	}
}

// Error shows what failed, why, and how to go on.
func (u *UI) Error(err error) {
	headline, rest, _ := strings.Cut(strings.TrimSpace(err.Error()), "\n")
	text := u.colour.red("error:") + " " + safeLine(headline) + "\n"
	if rest != "" {
		text += indent("  ", rest)
	}
	// The innermost error knows most, so it speaks first.
	var explanation string
	for ; err != nil; err = errors.Unwrap(err) {
		explanation = u.penFor(u.errOut).layer(err) + explanation
	}
	u.write(u.errOut, text+explanation)
}

// A pen renders findings for one stream.
type pen struct {
	colour       palette
	clusterFlags string
}

func (u *UI) penFor(stream io.Writer) pen {
	return pen{colour: u.colour && palette(isTerminal(stream)), clusterFlags: advice.ShellWords(u.ClusterFlags()...)}
}

func (p pen) layer(err error) string {
	var text strings.Builder
	switch err := err.(type) { //nolint:errorlint // The caller unwraps, one layer at a time.
	case *advice.Error:
		for _, detail := range err.Details {
			text.WriteString(indent("  ", detail))
		}
		for _, fix := range err.Fixes {
			text.WriteString(p.fix("", fix))
		}
	case *check.Failure:
		findings, skipped := splitSkipped(err.Findings)
		for _, finding := range findings {
			text.WriteString(p.finding(finding))
		}
		text.WriteString(p.skipped(skipped))
	}
	return text.String()
}

func (p pen) finding(finding check.Finding) string { return p.headline(finding) + p.body(finding) }

func (p pen) headline(finding check.Finding) string {
	label := map[check.Severity]string{
		check.Error:   p.colour.red("error"),
		check.Warning: p.colour.yellow("warning"),
		check.Info:    p.colour.cyan("note"),
		check.Skipped: p.colour.yellow("skipped"),
	}[finding.Severity]
	return label + p.code(finding.Code) + ": " + safeLine(finding.Summary) + "\n"
}

func (p pen) code(code check.Code) string { return p.colour.faint("[" + safeLine(string(code)) + "]") }

// body shows each piece of evidence once, since a cause and its consequences often share it.
func (p pen) body(finding check.Finding) string {
	var text strings.Builder
	for _, evidence := range finding.Evidence {
		text.WriteString(indent("    ", evidence))
	}
	shown := slices.Clone(finding.Evidence)
	for _, consequence := range finding.Consequences {
		text.WriteString("  " + p.colour.faint("so") + p.code(consequence.Code) + ": " + safeLine(consequence.Summary) + "\n")
		if len(consequence.Evidence) == 0 {
			continue
		}
		first := consequence.Evidence[0]
		if !slices.ContainsFunc(shown, func(known string) bool { return strings.Contains(first, known) }) {
			text.WriteString(indent("      ", first))
			shown = append(shown, first)
		}
	}
	return text.String() + p.fix("  ", finding.Fix)
}

func (p pen) fix(margin string, fix advice.Fix) string {
	var text strings.Builder
	if fix.Text != "" {
		text.WriteString(margin + p.colour.cyan("hint:") + " " + safeLine(fix.Text) + "\n")
	}
	for _, command := range fix.Commands {
		text.WriteString(margin + "    " + p.colour.bold(safeLine(strings.TrimSpace(command+" "+p.clusterFlags))) + "\n")
	}
	return text.String()
}

// skipped gives the checks that share a reason one line.
func (p pen) skipped(findings []check.Finding) string {
	var merged []check.Finding
	for _, finding := range findings {
		if i := slices.IndexFunc(merged, func(f check.Finding) bool { return f.Summary == finding.Summary }); i >= 0 {
			merged[i].Code += ", " + finding.Code
		} else {
			merged = append(merged, finding)
		}
	}
	var text strings.Builder
	for _, finding := range merged {
		text.WriteString(p.finding(finding))
	}
	return text.String()
}

func splitSkipped(all []check.Finding) (made, skipped []check.Finding) {
	for _, finding := range all {
		if finding.Severity == check.Skipped {
			skipped = append(skipped, finding)
		} else {
			made = append(made, finding)
		}
	}
	return made, skipped
}

// HandleWarningHeader shows a warning of the API server.
func (u *UI) HandleWarningHeader(_ int, _, message string) {
	u.Note(check.Warnf("api-server", "%s", message))
}
