package olmv1

import (
	"context"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// extend returns a step that adds to what the installer may do.
func (in *installer) extend(needs bundle.Rules, release string) plan.Step {
	return plan.Step{
		Verb: plan.VerbUpdate, Object: in.ref(), Description: fmt.Sprintf("Let %s install %s", in.ref(), release),
		Do: func(ctx context.Context, _ *plan.Run) error {
			held, err := in.rules(ctx)
			if err != nil {
				return err
			}
			return in.set(ctx, held.With(needs))
		},
		Try: func(ctx context.Context) error {
			for _, manifest := range in.manifests(needs) {
				// A dry run creates neither the namespace nor the role that a binding needs.
				if err := in.put(ctx, manifest, client.DryRunAll); client.IgnoreNotFound(err) != nil {
					return err
				}
			}
			return nil
		},
	}
}

// set gives the installer exactly these rules.
func (in *installer) set(ctx context.Context, rules bundle.Rules) error {
	manifests := in.manifests(rules)
	for _, manifest := range manifests {
		if err := in.put(ctx, manifest); err != nil {
			return err
		}
	}
	existing, err := in.objects(ctx)
	for _, object := range existing {
		if !slices.ContainsFunc(manifests, func(m client.Object) bool { return kube.RefTo(m) == kube.RefTo(object) }) && err == nil {
			_, err = plan.Remove(ctx, in.cluster, object)
		}
	}
	return err
}

func (in *installer) put(ctx context.Context, manifest client.Object, options ...client.PatchOption) error {
	// Rules and subjects are atomic lists, so a merge replaces them whole.
	err := in.cluster.Patch(ctx, manifest.DeepCopyObject().(client.Object), client.Merge, options...)
	if apierrors.IsNotFound(err) {
		dryRun := new(client.PatchOptions).ApplyOptions(options).DryRun
		err = client.IgnoreAlreadyExists(in.cluster.Create(ctx, manifest.DeepCopyObject().(client.Object), &client.CreateOptions{DryRun: dryRun}))
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", kube.RefTo(manifest), err)
	}
	return nil
}

func (in *installer) remove(ctx context.Context) error {
	objects, err := in.objects(ctx)
	for _, object := range objects {
		if err == nil {
			_, err = plan.Remove(ctx, in.cluster, object)
		}
	}
	return err
}

// planRestoring returns a plan to put back an account that was deleted while its roles stayed, or nil.
// Without it OLM reports no installed bundle, so nothing else can be planned.
func (in *installer) planRestoring(ctx context.Context) (restoring *plan.Plan, err error) {
	account, err := kube.Get[corev1.ServiceAccount](ctx, in.cluster, in.namespace, in.ref().Name)
	if account != nil || err != nil {
		return nil, err
	}
	held, err := in.rules(ctx)
	if len(held) == 0 || err != nil {
		return nil, err
	}
	r := newRollout(in.cluster, in.extension)
	r.nudged = true
	restoring = &plan.Plan{Summary: "Restore the installer of extension " + in.extension}
	restoring.Note(check.Warnf(check.CodeRBAC, "%s is gone, so this run only puts it back", in.ref()))
	restoring.Add(
		plan.Create(in.cluster, in.manifests(nil)[0], nil),
		retryStep(in.cluster, &ocv1.ClusterExtension{ObjectMeta: metav1.ObjectMeta{Name: in.extension}}),
		r.step())
	return restoring, nil
}
