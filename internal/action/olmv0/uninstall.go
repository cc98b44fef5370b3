package olmv0

import (
	"context"
	"fmt"
	"slices"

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
