package olmv0

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// review says what a waiting plan would do, and fails if the preflight does.
func (m *mover) review(ctx context.Context, state olm.Namespace, waiting *v1alpha1.InstallPlan) ([]check.Finding, error) {
	var findings []check.Finding
	if changes := olm.Changes(waiting); m.explain || len(changes) > 1 {
		contents := check.Notef(codeInstallPlan, "InstallPlan %s holds %s", waiting.Name, advice.Count(len(changes), "bundle"))
		for i, line := range describeChanges(state, changes) {
			contents.Evidence = append(contents.Evidence, line+" ("+countKinds(bundle.Steps(waiting, changes[i]))+")")
		}
		findings = append(findings, contents)
	}
	checked, err := m.preflight.installPlan(ctx, state, waiting)
	if err != nil {
		return findings, err
	}
	shown, err := m.rules.SkipPreflight.Judge(checked)
	if err != nil {
		err = fmt.Errorf("did not approve %s: %w", strings.Join(waiting.Spec.ClusterServiceVersionNames, ", "), err)
	}
	return append(findings, shown...), err
}

// preview reviews the first hop's plan while planning, if OLM has made it already.
func (m *mover) preview(ctx context.Context, p *plan.Plan, state olm.Namespace, accepts func(olm.Change) bool) error {
	waiting := m.choosePlan(state)
	if waiting == nil {
		return nil
	}
	if change, _ := olm.ChangeTo(waiting, m.pkg); !accepts(change) {
		return nil
	}
	findings, err := m.review(ctx, state, waiting)
	p.Note(findings...)
	p.Note(warnOfBystanders(packagesOf(m.unnamed(waiting)), m.rules)...)
	return err
}

func describeChanges(state olm.Namespace, changes []olm.Change) []string {
	lines := make([]string, len(changes))
	for i, change := range changes {
		switch installed := state.Operator(change.Package).CSV(); {
		case installed != nil:
			lines[i] = fmt.Sprintf("upgrade %s from %s to %s", change.Package, installed.Spec.Version, change.Version)
		case change.Dependency:
			lines[i] = fmt.Sprintf("install the dependency %s %s", change.Package, change.Version)
		default:
			lines[i] = fmt.Sprintf("install %s %s", change.Package, change.Version)
		}
	}
	return lines
}

func countKinds(steps []*v1alpha1.Step) string {
	counts := map[string]int{}
	for _, step := range steps {
		counts[step.Resource.Kind]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, advice.Count(counts[kind], kind))
	}
	return strings.Join(parts, ", ")
}

func packagesOf(changes []olm.Change) []string {
	packages := make([]string, len(changes))
	for i, change := range changes {
		packages[i] = change.Package
	}
	return packages
}

func refuseBystanders(state olm.Namespace, waiting *v1alpha1.InstallPlan, others []olm.Change, rules Rules) error {
	names := packagesOf(others)
	refusal := advice.Errorf("did not approve InstallPlan %s, because it would also move %s", waiting.Name, strings.Join(names, ", ")).
		Detail(describeChanges(state, others)...)
	for _, named := range rules.AlsoUpgrade {
		if !state.Operator(named).Exists() {
			refusal.Detail(fmt.Sprintf("--also-upgrade names %q, which is not installed here", named))
		}
	}
	return refusal.
		Try("OLM makes one plan for a whole namespace. To allow this, add --also-upgrade " + strings.Join(slices.Concat(rules.AlsoUpgrade, names), ",")).
		Try("To keep operators apart, install each in another namespace with -n.")
}

// warnOfBystanders warns ahead of time that other operators are expected to move.
func warnOfBystanders(packages []string, rules Rules) []check.Finding {
	packages = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(packages))), func(pkg string) bool {
		return slices.Contains(rules.AlsoUpgrade, pkg)
	})
	if len(packages) == 0 {
		return nil
	}
	return []check.Finding{check.Warnf(codeAlsoMoves, "OLM will want to move %s too, which needs --also-upgrade or a yes at a terminal", strings.Join(packages, ", "))}
}
