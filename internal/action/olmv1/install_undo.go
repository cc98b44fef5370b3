package olmv1

import (
	"context"
	"errors"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// withdraw takes back an extension that OLM could not apply. Of its CRDs, only new and empty ones go too.
func (in *installation) withdraw(ctx context.Context, run *plan.Run, object client.Object) error {
	created := object.(*ocv1.ClusterExtension)
	if err := deleteKeepingCRDs(ctx, run, in.cluster, created); err != nil {
		return err
	}
	if err := run.AwaitGone(ctx, in.cluster, []client.Object{created}, false); err != nil {
		return err
	}
	types, err := typesOf(ctx, in.cluster, created.Name)
	for _, each := range types {
		isNew := !each.CRD.CreationTimestamp.Before(&created.CreationTimestamp)
		if err == nil && isNew && plan.StillEmpty(in.cluster, each)(ctx) == nil {
			_, err = plan.Remove(ctx, in.cluster, each.CRD)
		}
	}
	return err
}

// requireUnused keeps a clean-up from pulling the ground from under an extension, such as that of a racing run.
func (in *installation) requireUnused(ctx context.Context, uses func(*ocv1.ClusterExtension) bool) error {
	extensions, err := listExtensions(ctx, in.cluster)
	if slices.ContainsFunc(extensions, uses) {
		return errors.New("an extension uses it by now")
	}
	return err
}
