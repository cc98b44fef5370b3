package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// belongings are what one leaving operator has in the cluster.
type belongings struct {
	olm.Operator
	scope olm.Scope
	types []operand.Type
	// tracker is OLM's cluster-scoped Operator object, if it exists and can be seen.
	tracker *operatorsv1.Operator

	// orphans are the operands that stay behind.
	orphans []*unstructured.Unstructured
	// occupied says, by CRD, why it would not be empty once the operands are deleted.
	occupied map[string]string
	// traces are the CRDs that stay and keep their label, by which a later uninstall finds them.
	traces []string
}

func (b *belongings) installed() installed { return installed{Operator: b.Operator, scope: b.scope} }

func (b *belongings) isEmpty() bool { return !b.Exists() && len(b.types) == 0 && b.tracker == nil }

func (r *removal) inventory(ctx context.Context, operator olm.Operator) (*belongings, error) {
	its := &belongings{Operator: operator, scope: r.state.ScopeOf(operator), occupied: map[string]string{}}
	var err error
	if its.types, err = operandTypes(ctx, r.cluster, operator); err != nil {
		return nil, err
	}
	if kube.IsLabelKey(olm.ComponentLabel(operator.Package, operator.Namespace)) {
		its.tracker, err = kube.Get[operatorsv1.Operator](ctx, r.cluster, "", olm.OperatorName(operator.Package, operator.Namespace))
	}
	return its, unlessForbidden(err)
}

// planOperands applies the operand strategy.
func (r *removal) planOperands(ctx context.Context, its *belongings) error {
	var own []*unstructured.Unstructured
	for _, crd := range its.types {
		objects, err := r.ownOperands(ctx, its, crd)
		if err != nil && r.request.Operands == DeleteOperands {
			return err
		}
		if err != nil {
			// Nothing is destroyed, so this need not stop a tenant who may not read them.
			if !apierrors.IsForbidden(err) && r.request.Operands != IgnoreOperands {
				return advice.On(err).Try("To remove the operator without knowing its operands, add --operand-strategy=ignore.")
			}
			r.plan.Note(check.NotRun(fmt.Sprintf("cannot list %s; any that exist stay", crd.Name), check.CodeOperands)...)
		}
		own = append(own, objects...)
	}
	switch {
	case len(own) == 0:
	case r.request.Operands == DeleteOperands:
		r.plan.Destroy(own)
		r.plan.Add(plan.DeleteOperands(r.cluster, its.Package, own, plan.Caretaker{Installed: its.Exists(), Running: its.hasRunningCSV()})...)
	case r.request.Operands == IgnoreOperands || !its.Exists():
		r.orphanOperands(its, own)
	default:
		return advice.Errorf("operator %q still has %s", its.Package, advice.Count(len(own), "operand")).
			Detail(operand.Describe(own)...).
			Try("To keep them for a later install, add --operand-strategy=ignore.").
			Try("To destroy them, add --operand-strategy=delete.")
	}
	return nil
}

// ownOperands returns the objects of a CRD that are this operator's alone.
func (r *removal) ownOperands(ctx context.Context, its *belongings, crd operand.Type) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	var err error
	if r.request.DeleteCRDs {
		if objects, err = operand.Find(ctx, r.cluster, operand.Everywhere, crd); apierrors.IsForbidden(err) {
			its.occupied[crd.Name] = "you may not see whether other namespaces have objects of it"
		}
	}
	if !r.request.DeleteCRDs || apierrors.IsForbidden(err) {
		objects, err = operand.Find(ctx, r.cluster, its.scope, crd)
	}
	var own, foreign []*unstructured.Unstructured
	for _, object := range objects {
		if !its.scope.Watches(object.GetNamespace()) {
			foreign = append(foreign, object)
		} else if claim := r.staying.claimOnObject(crd, object.GetNamespace()); claim != "" {
			foreign = append(foreign, object)
			r.plan.Keep(kube.RefTo(object), claim)
		} else {
			own = append(own, object)
		}
	}
	if len(foreign) > 0 {
		its.occupied[crd.Name] = advice.List("it holds objects outside this operator's scope", operand.Describe(foreign))
	}
	return own, err
}

func (r *removal) orphanOperands(its *belongings, operands []*unstructured.Unstructured) {
	for _, object := range operands {
		r.plan.Keep(kube.RefTo(object), "no operator will manage it")
	}
	its.orphans = operands
}

// planCRDs deletes the CRDs that are asked for, empty, and nobody else's.
func (r *removal) planCRDs(its *belongings) {
	for _, crd := range its.types {
		ref := kube.Ref{Kind: "CustomResourceDefinition", Name: crd.Name}
		reasons := slices.DeleteFunc([]string{r.staying.claimOnCRD(crd), its.occupied[crd.Name]}, func(reason string) bool { return reason == "" })
		switch {
		case !r.request.DeleteCRDs:
			r.plan.Keep(ref, "--delete-crds removes it")
		case len(reasons) > 0:
			r.plan.Keep(ref, strings.Join(reasons, "; "))
		case crd.CRD == nil:
			r.plan.Keep(ref, "you may not read it")
		default:
			r.plan.Add(r.deleteCRD(crd))
			continue
		}
		if r.staying.ownerOf(crd) == "" {
			its.traces = append(its.traces, crd.Name)
		}
	}
}

func (r *removal) deleteCRD(crd operand.Type) plan.Step {
	return plan.Delete(r.cluster, crd.CRD, r.request.Wait).Provided(plan.StillEmpty(r.cluster, crd))
}

// appliedPlan returns the plan that brought a leaving operator's CSV, or nil.
func (r *removal) appliedPlan(its *belongings) *v1alpha1.InstallPlan {
	if its.Subscription() == nil || its.CSV() == nil {
		return nil
	}
	return r.state.ApprovedPlan(its.Subscription(), its.CSV().Name)
}
