package plan

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Create returns a step that creates an object, and calls remove if the run
// fails before it commits. A nil remove leaves the object in place.
func Create(c client.Client, manifest client.Object, remove func(ctx context.Context, run *Run, created client.Object) error) Step {
	ref := kube.RefTo(manifest)
	submit := func(ctx context.Context, options ...client.CreateOption) (client.Object, error) {
		object := manifest.DeepCopyObject().(client.Object)
		err := c.Create(ctx, object, append(options, client.FieldValidation("Strict"))...)
		if apierrors.IsAlreadyExists(err) {
			return nil, advice.Errorf("create %s: %w", ref, err).Try("Something else has made it since this command began. Run the same command again to go on from there.")
		} else if err != nil {
			return nil, fmt.Errorf("create %s: %w", ref, err)
		}
		return object, nil
	}
	return Step{
		Verb: VerbCreate, Object: ref, Description: "Create " + ref.String(),
		Do: func(ctx context.Context, run *Run) error {
			created, err := submit(ctx)
			if err != nil {
				return err
			}
			if remove != nil {
				run.OnFailure("remove "+ref.String(), func(ctx context.Context) error { return remove(ctx, run, created) })
			}
			run.Announce(ref, "created")
			return nil
		},
		Try: func(ctx context.Context) error {
			_, err := submit(ctx, client.DryRunAll)
			return err
		},
	}
}
