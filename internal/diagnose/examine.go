package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Diagnosis is what the rules make of a snapshot.
type Diagnosis struct {
	// Namespace is empty for the whole cluster.
	Namespace string
	Chains    []Chain
	// Findings has errors first, each root cause with its consequences folded under it.
	Findings []Finding
}

// Examine diagnoses some packages, or all that a snapshot holds. Narrow one of OLM v1 with Around instead.
func Examine(snapshot *Snapshot, packages ...string) Diagnosis {
	namespaces := snapshot.split()
	findings := Run(snapshot)
	if len(packages) > 0 {
		homes := sets.New("", snapshot.Name)
		for _, namespace := range namespaces {
			if slices.ContainsFunc(namespace.operators, func(o olm.Operator) bool { return slices.Contains(packages, o.Package) }) {
				homes.Insert(namespace.Name)
			}
		}
		findings = only(findings, func(f Finding) bool { return f.Concerns(packages...) && (f.Package != "" || homes.Has(f.Namespace)) })
	}
	// What would be no error even if it lasted is not worth a note before it has.
	roots := only(fold(findings, snapshot.rules()), func(f Finding) bool { return f.Severity == check.Error || !f.MayPass(snapshot.Taken) })
	report := Diagnosis{Namespace: snapshot.Name, Findings: roots}
	for i := range report.Findings {
		report.Findings[i].allowGrace(snapshot.Taken)
		report.Findings[i].nameVictims(namespaces)
	}
	gravity := []check.Severity{check.Error, check.Warning, check.Info, check.Skipped}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int { return slices.Index(gravity, a.Severity) - slices.Index(gravity, b.Severity) })

	blamed := report.blamed()
	for _, namespace := range namespaces {
		if namespace.extension != nil {
			report.Chains = append(report.Chains, namespace.extensionChain(blamed))
		}
		for _, operator := range namespace.operators {
			if len(packages) == 0 || slices.Contains(packages, operator.Package) {
				report.Chains = append(report.Chains, namespace.chainOf(operator, blamed))
			}
		}
	}
	return report
}

// Plain returns the findings as the user sees them.
func (r Diagnosis) Plain() []check.Finding {
	return mapped(r.Findings, func(f Finding) check.Finding { return f.Finding })
}

// Faulty reports whether there is an error among the findings.
func (r Diagnosis) Faulty() bool { return len(check.Errors(r.Plain())) > 0 }

// Mentions reports whether a code is among the findings or their consequences.
func (r Diagnosis) Mentions(code check.Code) bool {
	has := func(f check.Finding) bool { return f.Code == code && f.Severity != check.Skipped }
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return has(f.Finding) || slices.ContainsFunc(f.Consequences, has) })
}

// blamed returns the objects that an error, or one of its consequences, is about.
func (r Diagnosis) blamed() sets.Set[kube.Ref] {
	blamed := sets.New[kube.Ref]()
	for _, finding := range check.Errors(r.Plain()) {
		blamed.Insert(finding.Object)
		for _, consequence := range finding.Consequences {
			blamed.Insert(consequence.Object)
		}
	}
	return blamed
}

// fold puts each finding under the earliest one that explains it.
func fold(findings []Finding, rules []Rule) []Finding {
	caused := map[check.Code][]check.Code{}
	for _, rule := range rules {
		caused[rule.Code] = rule.Causes
	}
	var roots []Finding
	// Only findings of the same namespace, or of none, can explain each other.
	rootsIn := map[string][]int{}
	for _, finding := range findings {
		candidates := slices.Concat(rootsIn[""], rootsIn[finding.Namespace])
		at := slices.IndexFunc(candidates, func(i int) bool {
			return slices.Contains(caused[roots[i].Code], finding.Code) && roots[i].reaches(finding)
		})
		if at >= 0 {
			root := &roots[candidates[at]]
			root.Consequences = append(root.Consequences, finding.Finding)
			continue
		}
		if finding.Severity != check.Skipped {
			rootsIn[finding.Namespace] = append(rootsIn[finding.Namespace], len(roots))
		}
		roots = append(roots, finding)
	}
	return roots
}

// reaches reports whether f is grave and wide enough to account for the other finding.
func (f Finding) reaches(other Finding) bool {
	switch {
	case other.Severity == check.Skipped, f.Severity != check.Error && other.Severity != f.Severity:
		return false
	case f.Object.Kind == v1alpha1.CatalogSourceKind && other.Object.Kind == f.Object.Kind:
		return f.Object == other.Object
	case f.Object.Kind == clusterCatalogKind:
		return f.Object.Name == other.catalog
	default:
		return f.Package == "" || f.Package == other.Package
	}
}

// MayPass reports whether, at that time, a healthy operator could look the same.
func (f Finding) MayPass(at time.Time) bool { return at.Before(f.GraceEnds) }

func (f *Finding) allowGrace(now time.Time) {
	if !f.MayPass(now) {
		return
	}
	f.Fix = advice.Do(fmt.Sprintf("This may pass by itself. Look again in %s.", max(f.GraceEnds.Sub(now).Round(time.Second), time.Second)))
	f.Severity, f.Repair = check.Info, nil
	for i := range f.Consequences {
		f.Consequences[i].Severity = check.Info
	}
}

// nameVictims tells the owner of a healthy Subscription why a neighbour's fault is shown to them.
func (f *Finding) nameVictims(namespaces []*Snapshot) {
	if f.Severity != check.Error || f.Package != "" || f.Stage == StageRemoval {
		return
	}
	for _, namespace := range namespaces {
		if namespace.Name == f.Namespace && len(namespace.operators) > 1 {
			packages := mapped(namespace.operators, func(operator olm.Operator) string { return operator.Package })
			f.because(advice.List("this holds up every operator of the namespace", packages))
		}
	}
}
