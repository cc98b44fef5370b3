package olmv1

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

// usesUnderV0 says which operators of OLM v0 would lose something with these CRDs.
func usesUnderV0(ctx context.Context, c client.Client, crds []operand.Type) (uses []string, err error) {
	if len(crds) == 0 {
		return nil, nil
	}
	csvs, err := kube.List[v1alpha1.ClusterServiceVersion](ctx, c, kube.OriginalCSVs())
	var subscriptions []*v1alpha1.Subscription
	if err == nil {
		subscriptions, err = kube.List[v1alpha1.Subscription](ctx, c)
	}
	hidden := apierrors.IsForbidden(err)
	if err != nil && !hidden && !kube.IsNotServed(err) {
		return nil, fmt.Errorf("see whether OLM v0 uses the same CRDs: %w", err)
	}
	// A label can outlast its operator, but is the only sign of one that has lost its CSV.
	mayBeLive := func(label string) bool {
		return hidden || slices.ContainsFunc(subscriptions, func(s *v1alpha1.Subscription) bool {
			return s.Spec != nil && olm.ComponentLabel(s.Spec.Package, s.Namespace) == label
		})
	}
	for _, each := range crds {
		declared := check.UsesOf(each.CRD, csvs)
		uses = append(uses, declared...)
		for _, label := range slices.Sorted(maps.Keys(each.CRD.Labels)) {
			if operator, found := strings.CutPrefix(label, olm.ComponentLabelPrefix); found && len(declared) == 0 && mayBeLive(label) {
				uses = append(uses, fmt.Sprintf("CRD %s is labelled for the operator %s", each.Name, operator))
			}
		}
	}
	return uses, nil
}
