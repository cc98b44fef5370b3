// Package diagnose explains why an operator is stuck. Take reads a snapshot of
// the cluster, and each rule is a pure function of that snapshot.
package diagnose

import (
	"cmp"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

// Stage is a link in the chain from OLM itself to a running pod. A waiting
// command names the stages that can hold it up.
type Stage int

// The stages, in order.
const (
	StagePlatform Stage = iota
	StageGroup
	StageCatalog
	StageResolution
	StageUnpack
	StagePlan
	// StageApproval has what install, upgrade and approve clear up by themselves.
	StageApproval
	StageWorkload
	StageCSV
	StageRemoval
	StageAdvisory
)

// Rule recognises one kind of fault.
type Rule struct {
	Code  check.Code
	Stage Stage
	// Severity is that of findings that set none. It defaults to an error.
	Severity check.Severity
	// Meaning is the rule's entry in the manual.
	Meaning string
	// Repair is what its findings may offer.
	Repair Action
	// Needs are the inputs without which the rule would guess, and so does not
	// run. Without one that it merely Uses, it sees less. Both count as skipped.
	Needs, Uses []Input
	// Causes are the rules whose findings follow from this one's, and fold under them.
	Causes []check.Code
	// Shared rules look once at what namespaces share. The others see one namespace, or one extension, at a time.
	Shared bool
	Find   func(*Snapshot) []Finding
}

// causes returns the codes of the rules, and of all that these cause in turn.
func causes(rules ...Rule) []check.Code {
	var codes []check.Code
	for _, rule := range rules {
		codes = append(append(codes, rule.Code), rule.Causes...)
	}
	return codes
}

// Run applies the rules of some stages, or of all, and returns their findings
// unfolded, the earliest cause first.
func Run(snapshot *Snapshot, stages ...Stage) []Finding {
	return run(snapshot, snapshot.split(), stages...)
}

func run(snapshot *Snapshot, parts []*Snapshot, stages ...Stage) []Finding {
	var findings []Finding
	for _, rule := range snapshot.rules() {
		if len(stages) > 0 && !slices.Contains(stages, rule.Stage) {
			continue
		}
		if why := snapshot.whyUnread(slices.Concat(rule.Needs, rule.Uses)...); why != "" {
			skipped := about(snapshot.ref(), "%s", why)
			skipped.Code, skipped.Severity, skipped.Stage = rule.Code, check.Skipped, rule.Stage
			findings = append(findings, *skipped)
		}
		switch {
		case snapshot.whyUnread(rule.Needs...) != "":
		case rule.Shared:
			findings = append(findings, rule.apply(snapshot, "")...)
		default:
			for _, part := range parts {
				// In a namespace that is being deleted, things are meant to be missing.
				if rule.Stage == StageRemoval || !part.isTerminating() {
					findings = append(findings, rule.apply(part, part.Name)...)
				}
			}
		}
	}
	return findings
}

func (r Rule) apply(snapshot *Snapshot, namespace string) []Finding {
	findings := r.Find(snapshot)
	for i := range findings {
		finding := &findings[i]
		finding.Code, finding.Stage = r.Code, r.Stage
		finding.Severity = cmp.Or(finding.Severity, r.Severity, check.Error)
		finding.Namespace = cmp.Or(finding.Namespace, namespace)
		if snapshot.extension != nil {
			finding.Package = snapshot.extension.Name
		}
		finding.Evidence = slices.DeleteFunc(finding.Evidence, func(line string) bool { return line == "" })
		if finding.Repair != nil {
			finding.Repair.Action = r.Repair
			finding.Fix.Commands = append(finding.Fix.Commands, finding.repairCommand())
		}
	}
	return findings
}
