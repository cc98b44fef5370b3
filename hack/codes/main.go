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
	return text.String()
}
