package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
)

// Diagnosis prints a report as the result. Repairs are the result lines of a --fix that came before it.
func (u *UI) Diagnosis(format Format, report diagnose.Diagnosis, repairs []string) error {
	findings, skipped := splitSkipped(report.Plain())
	switch {
	case format.IsDocument():
		return u.Document(format, diagnosisDocument(report, repairs))
	case format.IsName():
		for _, finding := range findings {
			u.Result(string(finding.Code))
		}
		return nil
	}
	p := u.penFor(u.out)
	// Across a cluster, whole chains of healthy operators would bury the rest.
	brief := report.Namespace == "" && len(report.Chains) > 1 && !format.isWide()
	paragraphs := p.chains(report.Chains, brief)
	for _, finding := range findings {
		paragraphs = append(paragraphs, p.headline(finding)+"  "+p.colour.faint("--> "+safeLine(finding.Object.String()))+"\n"+p.body(finding))
	}
	if len(skipped) > 0 {
		paragraphs = append(paragraphs, p.skipped(skipped))
	}
	u.write(u.out, strings.Join(append(paragraphs, p.verdict(report, len(skipped))), "\n"))
	return nil
}

func (p pen) chains(chains []diagnose.Chain, brief bool) []string {
	var healthy strings.Builder
	var paragraphs []string
	for _, chain := range chains {
		title := p.colour.bold(safeLine(chain.Package))
		if chain.Extension != "" && chain.Extension != chain.Package {
			title += " as extension " + safeLine(chain.Extension)
		}
		title += " in namespace " + safeLine(chain.Namespace) + "\n"
		if brief && chain.Sound {
			healthy.WriteString(p.mark(diagnose.Healthy) + " " + title)
		} else {
			paragraphs = append(paragraphs, title+p.links(chain))
		}
	}
	if healthy.Len() > 0 {
		paragraphs = slices.Insert(paragraphs, 0, healthy.String())
	}
	return paragraphs
}

func (p pen) links(chain diagnose.Chain) string {
	var rows [][]string
	for _, link := range chain.Links {
		kind, name := link.Object.Kind, link.Object.Name
		if kind == v1alpha1.ClusterServiceVersionKind {
			kind = "CSV"
		}
		if link.Object.Namespace != "" && link.Object.Namespace != chain.Namespace {
			name = link.Object.Namespace + "/" + name
		}
		rows = append(rows, []string{safeLine(kind), safeLine(cmp.Or(name, "-")), safeLine(link.State)})
	}
	// The marks come last, since their colours would upset the columns.
	var text strings.Builder
	for i, row := range slices.Collect(strings.Lines(align(rows))) {
		text.WriteString("  " + p.mark(chain.Links[i].Health) + " " + row)
	}
	return text.String()
}

func (p pen) mark(health diagnose.Health) string {
	return map[diagnose.Health]string{
		diagnose.Healthy: p.colour.green("✓"),
		diagnose.Waiting: p.colour.yellow("…"),
		diagnose.Broken:  p.colour.red("✗"),
		diagnose.Absent:  p.colour.faint("·"),
		diagnose.Unknown: p.colour.faint("?"),
	}[health]
}

func (p pen) verdict(report diagnose.Diagnosis, skipped int) string {
	counts := map[check.Severity]int{}
	for _, finding := range report.Findings {
		counts[finding.Severity]++
	}
	verdict := p.colour.green("No errors")
	if counts[check.Error] > 0 {
		verdict = p.colour.red(advice.Count(counts[check.Error], "error"))
	}
	if counts[check.Warning] > 0 {
		verdict += ", " + advice.Count(counts[check.Warning], "warning")
	}
	place := "the cluster"
	if report.Namespace != "" {
		place = "namespace " + safeLine(report.Namespace)
	}
	verdict += fmt.Sprintf(" (%s examined in %s", advice.Count(len(report.Chains), "operator"), place)
	if skipped > 0 {
		verdict += ", " + advice.Count(skipped, "rule") + " skipped"
	}
	return verdict + ")\n"
}
