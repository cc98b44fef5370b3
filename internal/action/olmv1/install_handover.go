package olmv1

import (
	"context"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// planHandover lets the extension adopt CRDs that one of another name or namespace has left behind.
func (in *installation) planHandover(context.Context) error {
	if in.target == nil {
		return nil
	}
	name, namespace := in.extension.Name, in.extension.Spec.Namespace
	for _, crd := range in.target.crds {
		if len(check.CRDOwner(crd, name, namesOf(in.extensions))) > 0 {
			continue
		}
		if !in.resumed {
			in.plan.Note(check.Notef(check.CodeOperands, "the extension takes over CRD %s and its objects", crd.Name))
		}
		if crd.Annotations[olm.ReleaseNameAnnotation] == name && crd.Annotations[olm.ReleaseNamespaceAnnotation] == namespace {
			continue
		}
		in.plan.Add(plan.Step{
			Verb: plan.VerbUpdate, Object: kube.RefTo(crd), Description: fmt.Sprintf("Hand CRD %s over to extension %s", crd.Name, name),
			Do: func(ctx context.Context, _ *plan.Run) error {
				_, err := edit(ctx, in.cluster, crd, func(crd *apiextensionsv1.CustomResourceDefinition) error {
					if owner := metav1.GetControllerOf(crd); owner != nil && owner.Name != name {
						return fmt.Errorf("it belongs to %s %s by now", owner.Kind, owner.Name)
					}
					metav1.SetMetaDataAnnotation(&crd.ObjectMeta, olm.ReleaseNameAnnotation, name)
					metav1.SetMetaDataAnnotation(&crd.ObjectMeta, olm.ReleaseNamespaceAnnotation, namespace)
					crd.Labels = relabelled(crd.Labels, olm.OwnedBy(name))
					return nil
				})
				return err
			},
		})
	}
	return nil
}
