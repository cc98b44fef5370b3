package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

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
