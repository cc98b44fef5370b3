package olmv1

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// UninstallRequest says which extensions to remove.
type UninstallRequest struct {
	Subject
	All bool
	// KeepCRDs leaves the CRDs and their objects for a later install.
	KeepCRDs       bool
	IgnoreNotFound bool
	Wait           bool
}

type removal struct {
	cluster *kube.Cluster
	request UninstallRequest
	plan    *plan.Plan
}

// PlanUninstall plans the removal of extensions, or the rest of one that was interrupted.
func PlanUninstall(ctx context.Context, cluster *kube.Cluster, request UninstallRequest) (*plan.Plan, error) {
	r := &removal{cluster: cluster, request: request, plan: &plan.Plan{Steps: []plan.Step{}}}
	extensions, err := listExtensions(ctx, cluster)
	if err != nil {
		return nil, err
	}
	if !request.All {
		extension, err := request.requireAmong(extensions)
		if errors.Is(err, errNotInstalled) {
			return r.plan, r.planLeftovers(ctx, err)
		} else if err != nil {
			return nil, err
		}
		extensions = []*ocv1.ClusterExtension{extension}
	}
	r.plan.Summary = "Uninstall " + strings.Join(namesOf(extensions), ", ")
	if len(extensions) == 0 {
		r.plan.Summary = "There is no extension to uninstall"
	}
	for _, extension := range extensions {
		if err := r.planExtension(ctx, extension); err != nil {
			return nil, err
		}
	}
	if request.All {
		return r.plan, r.planStrayInstallers(ctx, namesOf(extensions))
	}
	return r.plan, nil
}

// planStrayInstallers removes those whose extensions are gone already.
func (r *removal) planStrayInstallers(ctx context.Context, extensions []string) error {
	objects, err := installerObjects(ctx, r.cluster, client.HasLabels{olm.InstallerLabel})
	for _, object := range objects {
		if !slices.Contains(extensions, object.GetLabels()[olm.InstallerLabel]) {
			r.plan.Add(plan.Delete(r.cluster, object, false))
		}
	}
	return err
}

func (r *removal) planExtension(ctx context.Context, extension *ocv1.ClusterExtension) error {
	types, err := typesOf(ctx, r.cluster, extension.Name)
	if err != nil {
		return err
	}
	step := plan.Delete(r.cluster, extension, false)
	step.Description += " and all that it installed"
	// A run that was interrupted while keeping the CRDs binds the next one.
	if r.request.KeepCRDs || controllerutil.ContainsFinalizer(extension, olm.KeepCRDsFinalizer) {
		err = r.planKeeping(extension, types, step)
	} else {
		err = r.planDestroying(ctx, extension, types, step)
	}
	if err == nil {
		err = r.planInstaller(ctx, extension.Name)
	}
	if err != nil {
		return err
	}
	if r.request.Wait {
		r.plan.Add(plan.Wait("Wait until the objects of "+extension.Name+" are gone", func(ctx context.Context, run *plan.Run) error {
			return awaitDeleted(ctx, run, r.cluster, extension, func(*ocv1.ClusterExtension) bool { return false })
		}))
	}
	r.plan.Keep(kube.Ref{Kind: "Namespace", Name: extension.Spec.Namespace}, "it may hold other things")
	r.plan.Manifests = append(r.plan.Manifests, manifestOf(extension))
	r.conclude(extension.Name)
	return nil
}

func (r *removal) conclude(extension string) {
	lines := []string{fmt.Sprintf("extension %q deleted", extension)}
	if r.request.OrPackage && !r.request.All {
		lines = append(lines, fmt.Sprintf("deleted operator %q", r.request.Name))
	}
	r.plan.Conclude(lines...)
}

func (r *removal) planKeeping(extension *ocv1.ClusterExtension, types []operand.Type, step plan.Step) error {
	if err := requireSoleOwner(extension, types); err != nil {
		return err
	}
	pastHolding := extension.DeletionTimestamp != nil && !controllerutil.ContainsFinalizer(extension, olm.KeepCRDsFinalizer)
	for _, each := range types {
		if pastHolding && (!isUnowned(each) || each.CRD.DeletionTimestamp != nil) {
			return fmt.Errorf("extension %q is already being deleted, so it is too late to keep CRD %s", extension.Name, each.Name)
		}
		r.plan.Keep(kube.RefTo(each.CRD), "a later install picks it up, with its objects")
	}
	if pastHolding {
		return nil
	}
	step.Description += ", CRDs aside"
	step.Do = func(ctx context.Context, run *plan.Run) error {
		return deleteKeepingCRDs(ctx, run, r.cluster, extension)
	}
	r.plan.Add(step.Committing())
	return nil
}

func (r *removal) planDestroying(ctx context.Context, extension *ocv1.ClusterExtension, types []operand.Type, step plan.Step) error {
	var doomed []operand.Type
	var names []string
	for _, each := range types {
		if isUnowned(each) {
			r.plan.Keep(kube.RefTo(each.CRD), "the extension does not own it")
		} else {
			doomed = append(doomed, each)
			names = append(names, each.Name)
		}
	}
	uses, err := usesUnderV0(ctx, r.cluster, doomed)
	if err != nil {
		return err
	}
	if len(uses) > 0 && extension.DeletionTimestamp == nil {
		return advice.Errorf("deleting extension %q would delete CRDs that operators of OLM v0 use", extension.Name).
			Detail(check.Abridge(uses)...).Try("Add --keep-crds, or uninstall those operators first.")
	}
	operands, err := operand.Find(ctx, r.cluster, operand.Everywhere, doomed...)
	if err != nil {
		return advice.On(err).Try("To remove the operator without knowing its operands, add --keep-crds.")
	}
	running, err := isRunning(ctx, r.cluster, extension)
	if err != nil {
		return err
	}
	if len(operands) > 0 {
		warning := check.Warnf(check.CodeOperands, "deleting extension %q deletes its CRDs, and with them %s", extension.Name, advice.Count(len(operands), "custom resource"))
		warning.Fix = advice.Do("To remove the operator and keep the data, add --keep-crds.")
		r.plan.Note(warning)
	}
	if len(names) > 0 {
		step.Description += ", " + advice.List("with its CRDs", names)
	}
	r.plan.Destroy(operands)
	r.plan.Add(plan.DeleteOperands(r.cluster, extension.Name, operands, plan.Caretaker{Installed: extension.DeletionTimestamp == nil, Running: running})...)
	step.Do = func(ctx context.Context, _ *plan.Run) error { return deleteInForeground(ctx, r.cluster, extension) }
	r.plan.Add(step.Committing().Provided(func(ctx context.Context) error {
		// OLM may have applied further CRDs since planning.
		now, err := typesOf(ctx, r.cluster, extension.Name)
		if err != nil {
			return err
		}
		return plan.StillEmpty(r.cluster, slices.DeleteFunc(now, isUnowned)...)(ctx)
	}))
	return nil
}

// isRunning reports whether an operator is there to run the finalizers of its operands.
func isRunning(ctx context.Context, c client.Client, extension *ocv1.ClusterExtension) (bool, error) {
	if !canOwn(extension.Name) {
		return false, nil
	}
	deployments, err := kube.List[appsv1.Deployment](ctx, c, client.InNamespace(extension.Spec.Namespace), ownedBy(extension.Name))
	return slices.ContainsFunc(deployments, func(d *appsv1.Deployment) bool { return d.Status.AvailableReplicas > 0 }), err
}

func (r *removal) planInstaller(ctx context.Context, extension string) error {
	objects, err := (&installer{cluster: r.cluster, extension: extension}).objects(ctx)
	for _, object := range objects {
		r.plan.Add(plan.Delete(r.cluster, object, false))
	}
	return err
}

// planLeftovers finishes a removal that was interrupted once the extension had gone.
func (r *removal) planLeftovers(ctx context.Context, notInstalled error) error {
	name := r.request.Name
	r.plan.Summary = "Remove what is left of " + name
	if err := r.planInstaller(ctx, name); err != nil {
		return err
	}
	kept, err := typesOf(ctx, r.cluster, name)
	if err != nil {
		return err
	}
	for _, each := range kept {
		r.plan.Keep(kube.RefTo(each.CRD), "it was kept before; kubectl delete crd destroys it and its objects")
	}
	switch {
	case len(r.plan.Steps) > 0:
		r.conclude(name)
	case len(kept) > 0 || r.request.IgnoreNotFound:
		r.plan.Summary = fmt.Sprintf("Extension %s is not installed", name)
	default:
		return notInstalled
	}
	return nil
}
