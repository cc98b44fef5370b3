package olmv0

import (
	"context"
	"errors"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// unsubscribe takes back a new Subscription, and what OLM made because of it.
func (m *mover) unsubscribe(ctx context.Context, run *plan.Run, subscription client.Object) error {
	state, err := readNamespace(ctx, m.cluster, m.namespace)
	if err != nil {
		return err
	}
	if state.Operator(m.pkg).CSV() != nil {
		return errors.New("someone else has approved its InstallPlan, so it stays")
	}
	if _, err := plan.Remove(ctx, m.cluster, subscription); err != nil {
		return err
	}
	// The neighbours own such a plan too, so it would not be collected.
	return errors.Join(
		m.discardWhere(ctx, run, m.isOwn),
		unlessForbidden(m.abandonUnpacking(ctx, subscription)),
		unlessForbidden(m.removeTrackerSince(ctx, subscription)))
}

// abandonUnpacking removes the unpack Jobs that the Subscription set off and
// that have not succeeded. Each would fail the next attempt for minutes.
func (m *mover) abandonUnpacking(ctx context.Context, subscription client.Object) error {
	for _, pod := range m.unpackPods() {
		if pod.Status.Phase == corev1.PodSucceeded {
			continue
		}
		// The ConfigMap owns the Job.
		owner, err := kube.Get[corev1.ConfigMap](ctx, m.cluster, pod.Namespace, pod.Labels[olm.UnpackLabel])
		if owner != nil && !predates(owner, subscription) {
			_, err = plan.Remove(ctx, m.cluster, owner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) removeTrackerSince(ctx context.Context, subscription client.Object) error {
	tracker, err := kube.Get[operatorsv1.Operator](ctx, m.cluster, "", olm.OperatorName(m.pkg, m.namespace))
	if tracker != nil && !predates(tracker, subscription) {
		_, err = plan.Remove(ctx, m.cluster, tracker)
	}
	return err
}

// removeIfEmpty takes back a new namespace, unless someone has put something into it.
func (m *mover) removeIfEmpty(ctx context.Context, run *plan.Run, namespace client.Object) error {
	if err := plan.RequireEmpty(ctx, m.cluster, m.namespace); err != nil {
		return err
	}
	return m.removeIfUnused(ctx, run, namespace)
}

// removeIfUnused takes back a new object, unless another install has come to rely on it.
func (m *mover) removeIfUnused(ctx context.Context, _ *plan.Run, created client.Object) error {
	state, err := readNamespace(ctx, m.cluster, m.namespace)
	if err != nil {
		return err
	}
	if len(state.Operators()) > 0 {
		return errors.New("an operator uses it by now")
	}
	_, err = plan.Remove(ctx, m.cluster, created)
	return err
}

func predates(a, b client.Object) bool {
	return a.GetCreationTimestamp().Time.Before(b.GetCreationTimestamp().Time)
}
