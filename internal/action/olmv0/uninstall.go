package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// OperandStrategy says what an uninstall does about existing operands.
type OperandStrategy string

// The strategies. An empty one aborts.
const (
	AbortOnOperands OperandStrategy = "abort"
	IgnoreOperands  OperandStrategy = "ignore"
	DeleteOperands  OperandStrategy = "delete"
)

// UninstallRequest says what to remove.
type UninstallRequest struct {
	Package  string
	Operands OperandStrategy
	// DeleteOperator implies DeleteCRDs, which implies deleting the operands.
	DeleteCRDs, DeleteOperator bool
	DeleteGroups               bool
	// GroupNames limits DeleteGroups.
	GroupNames         []string
	DeleteDependencies bool
	IgnoreDependents   bool
	IgnoreNotFound     bool
	Wait               bool
}

// removal is an uninstall being planned.
type removal struct {
	*session
	request UninstallRequest
	plan    *plan.Plan
	state   olm.Namespace
	// leaving has the named operator first, and then the dependencies that go with it.
	leaving []*belongings
	staying bystanders
}

// PlanUninstall plans the removal of an operator, or of whatever is left of it.
func PlanUninstall(ctx context.Context, cluster *kube.Cluster, request UninstallRequest) (*plan.Plan, error) {
	state, err := readAtRest(ctx, cluster, request.Package)
	if err != nil {
		return nil, err
	}
	r := &removal{session: newSession(cluster, state.Name, Rules{}), request: request, state: state, plan: &plan.Plan{
		Summary: fmt.Sprintf("Uninstall %s from namespace %s", request.Package, state.Name), Steps: []plan.Step{},
		Aftermath: []advice.Fix{advice.Do("What is not deleted yet stays in place. Run the same command again to finish.")},
	}}
	r.settleFlags()
	named, err := r.inventory(ctx, state.Operator(request.Package))
	if err != nil {
		return nil, err
	}
	if named.isEmpty() {
		return r.plan, r.nothingThere(ctx)
	}
	if err := r.gather(ctx, named); err != nil {
		return nil, err
	}
	if err := r.addSteps(ctx); err != nil {
		return nil, err
	}
	if len(r.plan.Steps) == 0 {
		r.plan.Summary = fmt.Sprintf("%s is already uninstalled from namespace %s", request.Package, state.Name)
	}
	return r.plan, nil
}

// settleFlags applies the implications among the flags.
func (r *removal) settleFlags() {
	request := &r.request
	request.DeleteCRDs = request.DeleteCRDs || request.DeleteOperator
	if request.DeleteCRDs && request.Operands != "" && request.Operands != DeleteOperands {
		r.plan.Note(check.Warnf(check.CodeRemoval, "deleting CRDs deletes their objects, so --operand-strategy=%s has no effect", request.Operands))
	}
	if request.DeleteCRDs {
		request.Operands = DeleteOperands
	}
	if len(request.GroupNames) > 0 && !request.DeleteGroups {
		r.plan.Note(check.Warnf(check.CodeRemoval, "--delete-operator-group-names has no effect without --delete-operator-groups"))
	}
}

func (r *removal) nothingThere(ctx context.Context) error {
	missing := notInstalled(ctx, r.cluster, r.state, r.request.Package)
	if !r.request.IgnoreNotFound {
		return missing
	}
	r.plan.Summary = missing.Error()
	return nil
}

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

// addSteps orders the removal so that an interrupted one can be found and finished:
// operands while their operators still run, and the named operator's traces last.
func (r *removal) addSteps(ctx context.Context) error {
	for _, each := range r.leaving {
		if err := r.planOperands(ctx, each); err != nil {
			return err
		}
	}
	r.outlastReplay(r.leaving[0])
	for _, each := range r.leaving {
		r.planOperator(each)
		r.noteShippedRBAC(ctx, each)
	}
	for _, each := range slices.Backward(r.leaving) {
		r.planCRDs(each)
		if each == r.leaving[0] {
			r.planGroups()
		}
		r.planTracker(each)
	}
	if len(r.plan.Steps) > 0 {
		for _, each := range r.leaving {
			r.plan.EndWith(fmt.Sprintf("operator %q uninstalled", each.Package))
		}
	}
	return nil
}

func (r *removal) planGroups() {
	for _, group := range r.state.Groups {
		users := r.groupUsers(r.state)
		switch {
		case len(users) > 0 && r.request.DeleteGroups:
			r.plan.Keep(kube.RefTo(group), "it also serves "+strings.Join(users, ", "))
		case len(users) > 0:
		case !r.request.DeleteGroups:
			r.plan.Keep(kube.RefTo(group), "--delete-operator-groups removes it")
		case len(r.request.GroupNames) > 0 && !slices.Contains(r.request.GroupNames, group.Name):
			r.plan.Keep(kube.RefTo(group), "--delete-operator-group-names does not name it")
		default:
			r.plan.Add(r.deleteGroup(group))
		}
	}
}

func (r *removal) groupUsers(state olm.Namespace) []string {
	var users []string
	for _, operator := range state.Operators() {
		if !r.isLeaving(operator) {
			users = append(users, operator.Package)
		}
	}
	return users
}

func (r *removal) deleteGroup(group *operatorsv1.OperatorGroup) plan.Step {
	return plan.Delete(r.cluster, group, r.request.Wait).Provided(func(ctx context.Context) error {
		state, err := readObjects(ctx, r.cluster, r.namespace, false)
		if users := r.groupUsers(state); err == nil && len(users) > 0 {
			return fmt.Errorf("kept OperatorGroup %s: %s has come to use it", group.Name, strings.Join(users, ", "))
		}
		return err
	})
}
