package ui

import (
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// findingDocument has every key even when it is empty, so that scripts need no guards.
type findingDocument struct {
	Code     check.Code     `json:"code"`
	Severity check.Severity `json:"severity"`
	Object   kube.Ref       `json:"object"`
	Summary  string         `json:"summary"`
	Evidence []string       `json:"evidence"`
	Fix      struct {
		Text     string   `json:"text"`
		Commands []string `json:"commands"`
	} `json:"fix"`
	Consequences []findingDocument `json:"consequences"`
}

type reportDocument struct {
	Findings  []findingDocument `json:"findings"`
	Operators []diagnose.Chain  `json:"operators"`
	Repairs   []string          `json:"repairs,omitempty"`
}

func diagnosisDocument(report diagnose.Diagnosis, repairs []string) reportDocument {
	return reportDocument{Findings: findingDocuments(report.Plain()), Operators: append([]diagnose.Chain{}, report.Chains...), Repairs: repairs}
}

func findingDocuments(findings []check.Finding) []findingDocument {
	documents := make([]findingDocument, len(findings))
	for i, finding := range findings {
		documents[i] = findingDocument{
			Code: finding.Code, Severity: finding.Severity, Object: finding.Object, Summary: finding.Summary,
			Evidence: append([]string{}, finding.Evidence...), Consequences: findingDocuments(finding.Consequences),
		}
		documents[i].Fix.Text, documents[i].Fix.Commands = finding.Fix.Text, append([]string{}, finding.Fix.Commands...)
	}
	return documents
}
