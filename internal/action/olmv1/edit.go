package olmv1

import (
	"context"
	"fmt"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// edit patches an object as it is now, so that fields unknown to its Go type survive.
// It reports whether anything differed.
func edit[T any, P kube.Object[T]](ctx context.Context, c client.Client, object P, change func(P) error, options ...client.PatchOption) (changed bool, err error) {
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		before := P(new(T))
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), before); err != nil {
			return err
		}
		after := before.DeepCopyObject().(P)
		if err := change(after); err != nil {
			return err
		}
		if changed = !equality.Semantic.DeepEqual(before, after); !changed {
			return nil
		}
		return c.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), options...)
	})
	if err != nil {
		return false, fmt.Errorf("update %s: %w", kube.RefTo(object), err)
	}
	return changed, nil
}

// nudge makes OLM try again now. It backs off for up to a quarter of an hour, and does not watch permissions.
func nudge(ctx context.Context, c client.Client, extension *ocv1.ClusterExtension) error {
	_, err := edit(ctx, c, extension, func(live *ocv1.ClusterExtension) error {
		metav1.SetMetaDataAnnotation(&live.ObjectMeta, olm.NudgeAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
		return nil
	})
	if err != nil {
		return err
	}
	_, err = edit(ctx, c, extension, func(live *ocv1.ClusterExtension) error {
		delete(live.Annotations, olm.NudgeAnnotation)
		return nil
	})
	return err
}

func retryStep(c client.Client, extension *ocv1.ClusterExtension) plan.Step {
	return plan.Step{
		Verb: plan.VerbUpdate, Object: kube.RefTo(extension), Description: "Have OLM try " + kube.RefTo(extension).String() + " again",
		Do: func(ctx context.Context, _ *plan.Run) error { return nudge(ctx, c, extension) },
	}
}
