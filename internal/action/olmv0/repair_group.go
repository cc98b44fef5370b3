package olmv0

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// scopeForGroup chooses the targets of a missing OperatorGroup: those that the
// operators last had, or else the widest that all of them support and no other installation overlaps.
func (s *session) scopeForGroup(ctx context.Context) (olm.Scope, error) {
	state, err := readNamespace(ctx, s.cluster, s.namespace)
	if err != nil {
		return olm.Scope{}, err
	}
	reader := catalog.NewReader(s.cluster)
	defer reader.Close()
	var csvs []*v1alpha1.ClusterServiceVersion
	var bundles []olm.Traits
	for _, operator := range state.Operators() {
		csv := operator.CSV()
		if csv == nil {
			if csv, err = subscribedCSV(ctx, reader, operator.Subscription()); err != nil {
				return olm.Scope{}, err
			}
		}
		csvs = append(csvs, csv)
		bundles = append(bundles, olm.Traits{Name: csv.Name, Package: operator.Package, Provides: olm.OwnedAPIs(csv)})
	}
	candidates, err := s.formerScopes(ctx)
	switch {
	case err != nil:
		return olm.Scope{}, err
	case len(candidates) > 1:
		return olm.Scope{}, fmt.Errorf("its operators watch different namespaces (%s and %s), so create one by hand", candidates[0], candidates[1])
	case len(candidates) == 0:
		candidates = []olm.Scope{olm.NewScope(s.namespace, ""), olm.NewScope(s.namespace, s.namespace)}
	}
	for _, scope := range candidates {
		findings, err := s.preflight.clashes(ctx, state, scope, bundles...)
		for _, csv := range csvs {
			findings = append(findings, check.InstallMode(csv, scope)...)
		}
		if err != nil || len(check.Errors(findings)) == 0 {
			return scope, err
		}
	}
	return olm.Scope{}, errors.New("no choice of targets suits all of its operators, so create one by hand")
}

// formerScopes returns what the running operators watch. OLM takes that off a
// CSV when its group goes, but leaves it on the pods.
func (s *session) formerScopes(ctx context.Context) ([]olm.Scope, error) {
	deployments, err := kube.List[appsv1.Deployment](ctx, s.cluster, client.InNamespace(s.namespace), client.HasLabels{olm.OwnerLabel})
	var scopes []olm.Scope
	for _, deployment := range deployments {
		targets, known := deployment.Spec.Template.Annotations[operatorsv1.OperatorGroupTargetsAnnotationKey]
		if scope := olm.NewScope(s.namespace, strings.Split(targets, ",")...); known && !slices.ContainsFunc(scopes, scope.SameTargets) {
			scopes = append(scopes, scope)
		}
	}
	return scopes, err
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
