package olmv1

import (
	"context"
	"fmt"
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
	hidden := apierrors.IsForbidden(err)
	if err != nil && !hidden && !kube.IsNotServed(err) {
		return nil, fmt.Errorf("see whether OLM v0 uses the same CRDs: %w", err)
	}
	for _, each := range crds {
		uses = append(uses, check.UsesOf(each.CRD, csvs)...)
		// The label is second best, since it can outlast its operator.
		for label := range each.CRD.Labels {
			if operator, found := strings.CutPrefix(label, olm.ComponentLabelPrefix); found && hidden {
				uses = append(uses, fmt.Sprintf("CRD %s is labelled for the operator %s", each.Name, operator))
			}
		}
	}
	return uses, nil
}
