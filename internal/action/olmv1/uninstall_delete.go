package olmv1

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// deleteInForeground makes the extension outlast all that it owns, so that its end means theirs.
func deleteInForeground(ctx context.Context, c client.Client, extension *ocv1.ClusterExtension) error {
	_, err := plan.Remove(ctx, c, extension.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationForeground))
	return err
}

// deleteKeepingCRDs releases the CRDs at the one safe moment: OLM has let go of
// the extension, so it cannot claim them again, and a finalizer still keeps the
// garbage collector off. Orphaning instead would race with a pass of OLM's, and
// leave its Helm release behind to mislead the next install.
func deleteKeepingCRDs(ctx context.Context, run *plan.Run, cluster *kube.Cluster, extension *ocv1.ClusterExtension) error {
	finalize := func(change func(client.Object, string) bool) error {
		_, err := edit(ctx, cluster, extension, func(live *ocv1.ClusterExtension) error {
			if live.UID == extension.UID {
				change(live, olm.KeepCRDsFinalizer)
			}
			return nil
		})
		return client.IgnoreNotFound(err)
	}
	types, err := typesOf(ctx, cluster, extension.Name)
	if err = cmp.Or(err, requireSoleOwner(extension, types)); err != nil {
		return err
	}
	if err := finalize(controllerutil.AddFinalizer); err != nil {
		return err
	}
	if _, err := plan.Remove(ctx, cluster, extension.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
		return err
	}
	if err := awaitDeleted(ctx, run, cluster, extension, isReleased); err != nil {
		return err
	}
	// OLM may have applied more of them meanwhile.
	if types, err = typesOf(ctx, cluster, extension.Name); err != nil {
		return err
	}
	for _, each := range types {
		if _, err := edit(ctx, cluster, each.CRD, func(crd *apiextensionsv1.CustomResourceDefinition) error {
			crd.OwnerReferences = slices.DeleteFunc(crd.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == extension.UID })
			return nil
		}); err != nil {
			return err
		}
	}
	if err := deleteInForeground(ctx, cluster, extension); err != nil {
		return err
	}
	return finalize(controllerutil.RemoveFinalizer)
}

// requireSoleOwner fails under the Boxcutter applier, whose own objects hold the CRDs.
func requireSoleOwner(extension *ocv1.ClusterExtension, types []operand.Type) error {
	for _, each := range types {
		for _, owner := range each.CRD.OwnerReferences {
			if owner.UID != extension.UID {
				return fmt.Errorf("cannot keep CRD %s: %s %s owns it, and would take it along", each.Name, owner.Kind, owner.Name)
			}
		}
	}
	return nil
}

func isReleased(extension *ocv1.ClusterExtension) bool {
	return !slices.ContainsFunc(extension.Finalizers, func(name string) bool { return strings.HasPrefix(name, ocv1.GroupVersion.Group+"/") })
}

// awaitDeleted waits until a deleted extension is gone, or has got far enough.
func awaitDeleted(ctx context.Context, run *plan.Run, cluster *kube.Cluster, deleted *ocv1.ClusterExtension, farEnough func(*ocv1.ClusterExtension) bool) error {
	return plan.AwaitNamed(ctx, run, cluster, deleted.Name, func(live *ocv1.ClusterExtension) (plan.Progress, error) {
		switch {
		case live == nil || live.UID != deleted.UID || farEnough(live):
			return plan.Progress{Done: true}, nil
		case isReleased(live):
			return plan.Progress{Blocker: "the objects of " + live.Name + " to go"}, nil
		default:
			return plan.Progress{Blocker: "OLM to let go of " + live.Name, Faults: faultsOf(live, nil, nil, nil)}, nil
		}
	})
}
