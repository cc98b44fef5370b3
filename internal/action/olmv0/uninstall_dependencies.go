package olmv0

import (
	"context"
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// gather settles who leaves and who stays.
func (r *removal) gather(ctx context.Context, named *belongings) error {
	r.leaving = []*belongings{named}
	unused, chosen := unusedDependencies(r.state, named.Operator)
	for _, dependency := range chosen {
		r.plan.Keep(kube.RefTo(dependency.CSV()), "nothing needs this dependency any more, but it was installed on purpose")
	}
	for _, dependency := range unused {
		if !r.request.DeleteDependencies {
			r.plan.Keep(kube.RefTo(dependency.Subscription()), "dependency "+dependency.Package+" is now unused; --delete-dependencies removes it")
			continue
		}
		its, err := r.inventory(ctx, dependency)
		if err != nil {
			return err
		}
		r.leaving = append(r.leaving, its)
	}
	if err := r.readBystanders(ctx); err != nil {
		return err
	}
	// A dependency that an operator of another namespace relies on is not unused.
	for _, dependency := range slices.Clone(r.leaving[1:]) {
		if users := r.staying.dependentsOf(dependency.installed()); len(users) > 0 {
			r.plan.Keep(kube.RefTo(dependency.Subscription()), strings.Join(users, "; "))
			r.leaving = slices.DeleteFunc(r.leaving, func(b *belongings) bool { return b == dependency })
			r.staying.operators = append(r.staying.operators, dependency.installed())
		}
	}
	return r.refuseIfNeeded(named)
}

func (r *removal) readBystanders(ctx context.Context) error {
	everywhere, err := readObjects(ctx, r.cluster, "", false)
	skipped, err := skipIfForbidden(err, "see the operators of other namespaces", "dependents")
	if r.staying.complete = len(skipped) == 0; !r.staying.complete {
		everywhere = r.state
	}
	r.plan.Note(skipped...)
	for _, state := range everywhere.Split() {
		for _, operator := range state.Operators() {
			if r.isLeaving(operator) {
				continue
			}
			twin := slices.ContainsFunc(r.leaving, func(b *belongings) bool { return b.Package == operator.Package })
			r.staying.operators = append(r.staying.operators, installed{Operator: operator, scope: state.ScopeOf(operator), twin: twin})
		}
	}
	return err
}

func (r *removal) isLeaving(operator olm.Operator) bool {
	return slices.ContainsFunc(r.leaving, func(b *belongings) bool { return b.Namespace == operator.Namespace && b.Package == operator.Package })
}

func (r *removal) refuseIfNeeded(named *belongings) error {
	dependents := r.staying.dependentsOf(named.installed())
	if len(dependents) == 0 {
		return nil
	}
	if r.request.IgnoreDependents {
		warning := check.Warnf(check.CodeRemoval, "other operators depend on %s: they may fail, and OLM may install it again for them", named.Package)
		warning.Evidence = dependents
		r.plan.Note(warning)
		return nil
	}
	return advice.Errorf("other operators depend on %q", named.Package).Detail(dependents...).
		Try("Uninstall those first, or add --ignore-dependents.")
}

// unusedDependencies returns the operators that only the leaving one needs,
// directly or not: those that OLM brought in, and those that a user chose.
// Once the leaving one has lost its CSV, any that OLM brought in may be its.
func unusedDependencies(state olm.Namespace, leaving olm.Operator) (brought, chosen []olm.Operator) {
	remaining := slices.DeleteFunc(state.Operators(), func(o olm.Operator) bool { return o.Package == leaving.Package || o.CSV() == nil })
	neededBy := func(operators []olm.Operator, dependency olm.Operator) bool {
		return slices.ContainsFunc(operators, func(o olm.Operator) bool {
			return o.Package != dependency.Package && o.CSV() != nil && o.Traits().Needs(dependency.Traits())
		})
	}
	unused := func(o olm.Operator) bool {
		return !neededBy(remaining, o) && neededBy(append([]olm.Operator{leaving}, brought...), o)
	}
	for {
		i := slices.IndexFunc(remaining, func(o olm.Operator) bool {
			return wasBroughtIn(o) && (unused(o) || (leaving.CSV() == nil && !neededBy(remaining, o)))
		})
		if i < 0 {
			return brought, slices.DeleteFunc(slices.Clone(remaining), func(o olm.Operator) bool { return !unused(o) })
		}
		brought = append(brought, remaining[i])
		remaining = slices.Delete(remaining, i, i+1)
	}
}

func wasBroughtIn(operator olm.Operator) bool {
	return operator.Subscription() != nil && operator.Subscription().Annotations[olm.GeneratedByAnnotation] != ""
}
