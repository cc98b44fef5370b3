package ui

import (
	"errors"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

// Note shows findings, each once however often it is reported.
func (u *UI) Note(findings ...check.Finding) {
	for _, finding := range findings {
		text := u.renderFinding(finding)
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
	text := u.colour.red("error:") + " " + Line(headline) + "\n"
	if rest != "" {
		text += indent("  ", rest)
	}
	// The innermost error knows most, so it speaks first.
	var explanation string
	for ; err != nil; err = errors.Unwrap(err) {
		explanation = u.renderLayer(err) + explanation
	}
	u.write(u.errOut, text+explanation)
}

func (u *UI) renderLayer(err error) string {
	var text strings.Builder
	switch err := err.(type) { //nolint:errorlint // The caller unwraps, one layer at a time.
	case *advice.Error:
		for _, detail := range err.Details {
			text.WriteString(indent("  ", detail))
		}
		for _, fix := range err.Fixes {
			text.WriteString(u.renderFix("", fix))
		}
	case *check.Failure:
		for _, finding := range err.Findings {
			text.WriteString(u.renderFinding(finding))
		}
	}
	return text.String()
}

func (u *UI) renderFinding(finding check.Finding) string {
	label := map[check.Severity]string{
		check.Error:   u.colour.red("error"),
		check.Warning: u.colour.yellow("warning"),
		check.Info:    u.colour.cyan("note"),
		check.Skipped: u.colour.yellow("skipped"),
	}[finding.Severity]
	var text strings.Builder
	text.WriteString(label + u.colour.faint("["+Line(string(finding.Code))+"]") + ": " + Line(finding.Summary) + "\n")
	for _, evidence := range finding.Evidence {
		text.WriteString(indent("    ", evidence))
	}
	return text.String() + u.renderFix("  ", finding.Fix)
}

func (u *UI) renderFix(margin string, fix advice.Fix) string {
	var text strings.Builder
	if fix.Text != "" {
		text.WriteString(margin + u.colour.cyan("hint:") + " " + Line(fix.Text) + "\n")
	}
	for _, command := range fix.Commands {
		command = strings.TrimSpace(command + " " + advice.ShellWords(u.ClusterFlags()...))
		text.WriteString(margin + "    " + u.colour.bold(Line(command)) + "\n")
	}
	return text.String()
}

// HandleWarningHeader shows a warning of the API server.
func (u *UI) HandleWarningHeader(_ int, _, message string) {
	u.Note(check.Warnf("api-server", "%s", message))
}
