package olmv0

import (
	"context"
	"fmt"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// edit patches a Subscription with just the fields that change touches, so it cannot conflict with OLM's writes.
func (s *session) edit(ctx context.Context, name string, change func(*v1alpha1.Subscription), options ...client.PatchOption) error {
	before := &v1alpha1.Subscription{}
	if err := s.cluster.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, before); err != nil {
		return err
	}
	after := before.DeepCopy()
	change(after)
	patch, err := subscriptionPatch(before, after)
	if patch == nil || err != nil {
		return err
	}
	if err := s.cluster.Patch(ctx, after, patch, options...); err != nil {
		return fmt.Errorf("update Subscription %s: %w", name, err)
	}
	return nil
}

// subscriptionPatch returns nil when nothing differs.
func subscriptionPatch(before, after *v1alpha1.Subscription) (client.Patch, error) {
	// With a key on both sides, removing our last annotation cannot turn into removing everyone's.
	metav1.SetMetaDataAnnotation(&before.ObjectMeta, "", "")
	metav1.SetMetaDataAnnotation(&after.ObjectMeta, "", "")
	patch := client.MergeFrom(before)
	data, err := patch.Data(after)
	if err != nil || string(data) == "{}" {
		return nil, err
	}
	return client.RawPatch(patch.Type(), data), nil
}

// update returns a step that edits a Subscription.
func (s *session) update(subscription *v1alpha1.Subscription, description string, change func(*v1alpha1.Subscription)) plan.Step {
	return plan.Step{
		Verb: plan.VerbUpdate, Object: kube.RefTo(subscription), Description: description,
		Do:  func(ctx context.Context, _ *plan.Run) error { return s.edit(ctx, subscription.Name, change) },
		Try: func(ctx context.Context) error { return s.edit(ctx, subscription.Name, change, client.DryRunAll) },
	}
}

// nudge makes OLM resolve the namespace again, and leaves no trace.
func (s *session) nudge(ctx context.Context, subscription *v1alpha1.Subscription) error {
	err := s.edit(ctx, subscription.Name, func(sub *v1alpha1.Subscription) {
		metav1.SetMetaDataAnnotation(&sub.ObjectMeta, olm.NudgeAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
	})
	if err == nil {
		err = s.edit(ctx, subscription.Name, func(sub *v1alpha1.Subscription) { delete(sub.Annotations, olm.NudgeAnnotation) })
	}
	// Whoever may only approve plans can still wait for OLM's own pace.
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
