// Command codes prints docs/codes.md from the rules of the diagnosis.
package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
)

const introduction = `# Codes

These are the findings of [` + "`debug`" + `](debugging.md), each cause before its consequences. Codes are stable. ` +
	"`make docs` generates this page from the rules in `internal/diagnose`." + `

## OLM v0

| Code | Severity | Meaning | What ` + "`--fix`" + ` does |
|---|---|---|---|
`

func main() { fmt.Print(page()) }

func page() string {
	var text strings.Builder
	text.WriteString(introduction)
	for _, rule := range diagnose.Rules() {
		fmt.Fprintf(&text, "| `%s` | %s | %s | %s |\n", rule.Code, cmp.Or(rule.Severity, check.Error), rule.Meaning, rule.Repair)
	}
	text.WriteString("\n## OLM v1\n\n| Code | Severity | Meaning |\n|---|---|---|\n")
	for _, rule := range diagnose.V1Rules() {
		fmt.Fprintf(&text, "| `%s` | %s | %s |\n", rule.Code, cmp.Or(rule.Severity, check.Error), rule.Meaning)
	}
	return text.String()
}
