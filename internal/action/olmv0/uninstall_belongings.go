package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

// belongings are what one leaving operator has in the cluster.
type belongings struct {
	olm.Operator
	scope olm.Scope
	types []operand.Type
	// tracker is OLM's cluster-scoped Operator object, if it exists and can be seen.
	tracker *operatorsv1.Operator

	// orphans are the operands that stay behind.
	orphans []*unstructured.Unstructured
	// occupied says, by CRD, why it would not be empty once the operands are deleted.
	occupied map[string]string
	// traces are the CRDs that stay and keep their label, by which a later uninstall finds them.
	traces []string
}

func (r *removal) inventory(ctx context.Context, operator olm.Operator) (*belongings, error) {
	its := &belongings{Operator: operator, scope: r.state.ScopeOf(operator), occupied: map[string]string{}}
	var err error
	if its.types, err = operandTypes(ctx, r.cluster, operator); err != nil {
		return nil, err
	}
	if kube.IsLabelKey(olm.ComponentLabel(operator.Package, operator.Namespace)) {
		its.tracker, err = kube.Get[operatorsv1.Operator](ctx, r.cluster, "", olm.OperatorName(operator.Package, operator.Namespace))
	}
	return its, unlessForbidden(err)
}

func (b *belongings) installed() installed { return installed{Operator: b.Operator, scope: b.scope} }

func (b *belongings) isEmpty() bool { return !b.Exists() && len(b.types) == 0 && b.tracker == nil }

// hasRunningCSV reports whether some version of the operator may be there to run finalizers.
func (b *belongings) hasRunningCSV() bool {
	return slices.ContainsFunc(b.CSVs, func(csv *v1alpha1.ClusterServiceVersion) bool {
		return csv.Status.Phase == v1alpha1.CSVPhaseSucceeded || csv.Status.Phase == v1alpha1.CSVPhaseReplacing ||
			csv.Status.Phase == v1alpha1.CSVPhaseInstalling
	})
}

// remains returns the result lines for what was missing, and for what stays behind.
func (b *belongings) remains() (lines []string) {
	if b.CSV() == nil {
		lines = append(lines, fmt.Sprintf("csv for package %q not found", b.Package))
	}
	for _, object := range b.orphans {
		lines = append(lines, fmt.Sprintf("%s %q orphaned", strings.ToLower(object.GetKind()), strings.TrimSuffix(object.GetName()+"/"+object.GetNamespace(), "/")))
	}
	return lines
}

// appliedPlan returns the plan that brought a leaving operator's CSV, or nil.
func (r *removal) appliedPlan(its *belongings) *v1alpha1.InstallPlan {
	if its.Subscription() == nil || its.CSV() == nil {
		return nil
	}
	return r.state.ApprovedPlan(its.Subscription(), its.CSV().Name)
}
