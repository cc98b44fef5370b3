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
	parts := snapshot.split()
	findings := run(snapshot, parts)
	if len(packages) > 0 {
		homes := homesOf(packages, parts).Insert("", snapshot.Name)
		findings = only(findings, func(f Finding) bool { return f.Concerns(packages...) && (f.Package != "" || homes.Has(f.Namespace)) })
	}
	// What would be no error even if it lasted is not worth a note before it has.
	roots := only(fold(findings, snapshot.rules()), func(f Finding) bool { return f.Severity == check.Error || !f.MayPass(snapshot.Taken) })
	for i := range roots {
		roots[i].allowGrace(snapshot.Taken)
		roots[i].nameVictims(parts)
	}
	gravity := []check.Severity{check.Error, check.Warning, check.Info, check.Skipped}
	slices.SortStableFunc(roots, func(a, b Finding) int { return slices.Index(gravity, a.Severity) - slices.Index(gravity, b.Severity) })

	diagnosis := Diagnosis{Namespace: snapshot.Name, Findings: roots}
	blamed := diagnosis.blamed()
	for _, part := range parts {
		diagnosis.Chains = append(diagnosis.Chains, part.chains(packages, blamed)...)
	}
	return diagnosis
}

// homesOf returns the namespaces that have any of the packages.
func homesOf(packages []string, parts []*Snapshot) sets.Set[string] {
	homes := sets.New[string]()
	for _, part := range parts {
		if slices.ContainsFunc(part.operators, func(o olm.Operator) bool { return slices.Contains(packages, o.Package) }) {
			homes.Insert(part.Name)
		}
	}
	return homes
}

// Plain returns the findings as the user sees them.
func (d Diagnosis) Plain() []check.Finding {
	return mapped(d.Findings, func(f Finding) check.Finding { return f.Finding })
}

// Faulty reports whether there is an error among the findings.
func (d Diagnosis) Faulty() bool { return len(check.Errors(d.Plain())) > 0 }

// Mentions reports whether a code is among the findings or their consequences.
func (d Diagnosis) Mentions(code check.Code) bool {
	has := func(f check.Finding) bool { return f.Code == code && f.Severity != check.Skipped }
	return slices.ContainsFunc(d.Findings, func(f Finding) bool { return has(f.Finding) || slices.ContainsFunc(f.Consequences, has) })
}

// blamed returns the objects that an error, or one of its consequences, is about.
func (d Diagnosis) blamed() sets.Set[kube.Ref] {
	blamed := sets.New[kube.Ref]()
	for _, finding := range check.Errors(d.Plain()) {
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
	case f.Object.Kind == olm.ClusterCatalogKind:
		return f.Object.Name == other.catalog
	default:
		return f.Package == "" || f.Package == other.Package
	}
}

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
