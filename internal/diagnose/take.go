package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Take reads a namespace, or the cluster if it is empty. It lists by kind, so
// the number of requests does not depend on the number of operators. Only
// Subscriptions must be readable: any other gap is recorded in the snapshot.
func Take(ctx context.Context, c client.Client, namespace string) (*Snapshot, error) {
	snapshot := newSnapshot(namespace)
	subscriptions, err := kube.List[v1alpha1.Subscription](ctx, c, client.InNamespace(namespace))
	if kube.IsNotServed(err) {
		snapshot.OLM.Absent, snapshot.OLM.HasV1 = true, servesV1(ctx, c)
		return snapshot, nil
	} else if err != nil {
		return nil, fmt.Errorf("list Subscriptions: %w", err)
	}
	snapshot.Subscriptions = mapped(only(subscriptions, func(sub *v1alpha1.Subscription) bool { return sub.Spec != nil }), trimSubscription)

	t := &taker{Snapshot: snapshot, client: c, in: client.InNamespace(namespace)}
	t.readOperators(ctx)
	t.reading.Wait()
	t.readSurroundings(ctx)
	t.reading.Wait()
	return snapshot, context.Cause(ctx)
}

func (t *taker) readOperators(ctx context.Context) {
	t.read(ctx, InputPlans, listInto(t.client, &t.InstallPlans, trimPlan, t.in))
	t.read(ctx, InputCSVs, listInto(t.client, &t.CSVs, trimCSV, t.in, kube.OriginalCSVs()))
	t.read(ctx, InputGroups, listInto(t.client, &t.Groups, trimGroup, t.in))
	t.read(ctx, InputDeployments, listInto(t.client, &t.Deployments, trimDeployment, t.in, labelled(olm.OwnerLabel)))
	t.read(ctx, InputOLM, t.readOLM)
	t.read(ctx, InputAPIServices, t.readAPIServices)
	t.read(ctx, InputNamespaces, t.readNamespaces)
	t.read(ctx, InputCRDs, t.readCRDs)
}

// readSurroundings goes by what readOperators has found.
func (t *taker) readSurroundings(ctx context.Context) {
	t.OLM.GlobalNamespace = cmp.Or(globalNamespaceOf(t.Subscriptions), t.OLM.GlobalNamespace)
	t.read(ctx, InputPods, t.readPods)
	t.read(ctx, InputOperators, t.readLeftovers)
	t.read(ctx, InputCatalogs, t.nearCatalogs(t.readCatalogs))
	t.read(ctx, InputCatalogPods, t.nearCatalogs(func(ctx context.Context, in client.InNamespace) error {
		return listInto(t.client, &t.CatalogPods, trimPod, in, labelled(olm.CatalogPodLabel))(ctx)
	}))
	if len(t.Subscriptions) > 0 {
		t.read(ctx, InputOffers, t.readOffers)
	}

	// The rest only explains symptoms, and a healthy cluster is spared it.
	if slices.ContainsFunc(t.Subscriptions, reportsUnpacking) {
		t.read(ctx, InputUnpackJobs, t.nearCatalogs(t.readUnpackJobs))
		t.read(ctx, InputEvents, t.nearCatalogs(t.readRefusals))
		t.read(ctx, InputUnpackPods, t.nearCatalogs(func(ctx context.Context, in client.InNamespace) error {
			return listInto(t.client, &t.UnpackPods, trimPod, in, labelled(olm.UnpackLabel), unfinished)(ctx)
		}))
	}
	if t.anyCSVHas(v1alpha1.CSVReasonOperatorConditionNotUpgradeable) {
		t.read(ctx, InputConditions, listInto(t.client, &t.Conditions, trimCondition, t.in))
	}
	if t.anyCSVHas(v1alpha1.CSVReasonInterOperatorGroupOwnerConflict) {
		t.read(ctx, InputOtherGroups, listInto(t.client, &t.OtherGroups, trimGroup))
	}
	if slices.ContainsFunc(t.CSVs, func(csv *v1alpha1.ClusterServiceVersion) bool { return len(openShiftLimits(csv)) > 0 }) {
		t.read(ctx, InputOpenShift, t.readOpenShift)
	}
	t.read(ctx, InputCSVs, t.readCopies)
}

func (t *taker) anyCSVHas(reason v1alpha1.ConditionReason) bool {
	return slices.ContainsFunc(t.CSVs, func(csv *v1alpha1.ClusterServiceVersion) bool {
		return csv.Status.Reason == reason || failureOf(csv).reason == reason
	})
}

// nearCatalogs repeats a read in each namespace whose catalogs are in sight.
func (t *taker) nearCatalogs(read func(context.Context, client.InNamespace) error) func(context.Context) error {
	return func(ctx context.Context) error {
		err := read(ctx, t.in)
		if global := t.OLM.GlobalNamespace; global != "" && !t.covers(global) {
			err = cmp.Or(err, read(ctx, client.InNamespace(global)))
		}
		return err
	}
}
