package olmv0

import (
	"context"
	"errors"
	"fmt"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// scopeForGroup chooses the targets of a missing OperatorGroup: those that the
// operators last had, or else the widest that all of them support.
func (r *repairer) scopeForGroup(ctx context.Context) (olm.Scope, error) {
	state, err := readNamespace(ctx, r.cluster, r.namespace)
	if err != nil {
		return olm.Scope{}, err
	}
	reader := catalog.NewReader(r.cluster)
	defer reader.Close()
	var csvs []*v1alpha1.ClusterServiceVersion
	candidates := []olm.Scope{olm.NewScope(r.namespace, ""), olm.NewScope(r.namespace, r.namespace)}
	for _, operator := range state.Operators() {
		csv := operator.CSV()
		if csv == nil {
			if csv, err = subscribedCSV(ctx, reader, operator.Subscription()); err != nil {
				return olm.Scope{}, err
			}
		} else if _, known := csv.Annotations[operatorsv1.OperatorGroupTargetsAnnotationKey]; known {
			candidates = []olm.Scope{olm.ScopeOfCSV(csv)}
		}
		csvs = append(csvs, csv)
	}
	for _, scope := range candidates {
		if !slices.ContainsFunc(csvs, func(csv *v1alpha1.ClusterServiceVersion) bool { return len(check.InstallMode(csv, scope)) > 0 }) {
			return scope, nil
		}
	}
	return olm.Scope{}, errors.New("its operators share no install mode that needs no list of namespaces, so create one by hand")
}

// subscribedCSV returns the CSV that a Subscription is about to install.
func subscribedCSV(ctx context.Context, reader *catalog.Reader, subscription *v1alpha1.Subscription) (*v1alpha1.ClusterServiceVersion, error) {
	source, err := reader.Open(ctx, olm.CatalogOf(subscription), subscription.Namespace)
	if err != nil {
		return nil, err
	}
	chosen, err := chooseBundle(ctx, source, subscription.Spec.Package, subscription.Spec.Channel, graph.Named(subscription.Spec.StartingCSV))
	if err == nil && chosen.csv == nil {
		return nil, fmt.Errorf("the install modes of %s are unknown: %w", chosen.entry.Name, catalog.ErrNoCSV)
	}
	return chosen.csv, err
}
