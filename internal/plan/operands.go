package plan

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

// A new operator's webhook can take a moment longer than its pod to answer.
const (
	webhookLimit = 30 * time.Second
	webhookRetry = 2 * time.Second
)

// ForOperand plans the creation of one custom resource.
func ForOperand(ctx context.Context, c client.Client, pkg string, object *unstructured.Unstructured) (*Plan, error) {
	// Another command may create a namesake after planning.
	step := createUnlessPresent(c, object, func(ctx context.Context) error {
		_, err := existsAlike(ctx, c, object)
		return err
	})
	if exists, err := existsAlike(ctx, c, object); err != nil {
		return nil, err
	} else if exists {
		step.Try = nil
	}
	return &Plan{Summary: "Create an operand of " + pkg, Steps: []Step{step}, Manifests: []client.Object{object}}, nil
}

// existsAlike fails if a namesake has other values.
func existsAlike(ctx context.Context, c client.Reader, object *unstructured.Unstructured) (bool, error) {
	existing := kube.Blank(object.GroupVersionKind())
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), existing); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	if !operand.Fulfils(existing, object) {
		return true, advice.Errorf("%s already exists, with other values", kube.RefTo(object)).Try("Choose another name with --name.")
	}
	return true, nil
}

// CreateOperand returns a step that creates an object unless it exists. It never overwrites one.
func CreateOperand(c client.Client, object *unstructured.Unstructured) Step {
	return createUnlessPresent(c, object, func(context.Context) error { return nil })
}

func createUnlessPresent(c client.Client, object *unstructured.Unstructured, acceptPresent func(context.Context) error) Step {
	step := Create(c, object, nil)
	create := step.Do
	step.Do = func(ctx context.Context, run *Run) error {
		deadline := time.Now().Add(webhookLimit)
		return run.Await(ctx, nil, func() (Progress, error) {
			err := create(ctx, run)
			switch {
			case apierrors.IsAlreadyExists(err):
				if err = acceptPresent(ctx); err == nil {
					run.Announce(kube.RefTo(object), "unchanged")
				}
			case apierrors.IsInternalError(err) && time.Now().Before(deadline):
				return Progress{Blocker: "the operator's webhook: " + err.Error(), LookAgain: webhookRetry}, nil
			}
			return Progress{Done: true}, err
		})
	}
	return step
}

// Destroy records that the plan loses these operands.
func (p *Plan) Destroy(operands []*unstructured.Unstructured) {
	for _, object := range operands {
		p.Destroys = append(p.Destroys, kube.RefTo(object))
	}
}

// Caretaker is the state of the operator that would run the finalizers of its operands.
type Caretaker struct{ Installed, Running bool }

// DeleteOperands returns the steps that delete operands and wait until they are gone.
func DeleteOperands(c client.WithWatch, pkg string, operands []*unstructured.Unstructured, caretaker Caretaker) []Step {
	if len(operands) == 0 {
		return nil
	}
	var steps []Step
	objects := make([]client.Object, len(operands))
	for i, object := range operands {
		objects[i] = object
		// All are deleted before any is awaited, since one's finalizer may wait for another to go.
		step := Delete(c, object, false)
		step.Do = func(ctx context.Context, _ *Run) error {
			_, err := Remove(ctx, c, object)
			return err
		}
		steps = append(steps, step.Committing())
	}
	return append(steps, Step{
		Verb: VerbWait, Description: "Wait until the operands of " + pkg + " are gone",
		Do: func(ctx context.Context, run *Run) error {
			err := run.AwaitGone(ctx, c, objects, !caretaker.Running)
			if err != nil && caretaker.Installed {
				return fmt.Errorf("kept the operator, which its operands still need: %w", err)
			} else if err != nil {
				return err
			}
			for _, object := range objects {
				run.Announce(kube.RefTo(object), "deleted")
			}
			return nil
		},
	})
}

// StillEmpty guards the loss of CRDs: consent covered the objects that were listed, and no others.
func StillEmpty(c client.Client, crds ...operand.Type) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, crd := range crds {
			newcomers, err := operand.Find(ctx, c, operand.Everywhere, crd)
			if err != nil {
				return err
			}
			if len(newcomers) > 0 {
				return advice.Errorf("kept CRD %s: objects of it have appeared since the command began", crd.Name).Detail(operand.Describe(newcomers)...)
			}
		}
		return nil
	}
}
