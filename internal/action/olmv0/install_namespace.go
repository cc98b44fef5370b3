package olmv0

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// followSuggestion moves the install to the suggested namespace, if it can work there.
func (in *installation) followSuggestion(ctx context.Context, suggested string) error {
	stay := func(why string) error {
		in.plan.Note(check.Notef(check.CodeNamespace, "staying in namespace %q: the bundle suggests %q, but %s", in.state.Name, suggested, why))
		return nil
	}
	state, err := readNamespace(ctx, in.cluster, suggested)
	if apierrors.IsForbidden(err) {
		return stay("you may not work there")
	}
	if err != nil {
		return err
	}
	offers, err := in.reader.Offers(ctx, suggested, in.request.Package)
	if err != nil || !slices.ContainsFunc(usable(state, offers), func(o catalog.Offer) bool { return o.Ref == in.choice.catalog.Ref }) {
		return stay(fmt.Sprintf("catalog %s is not visible from there", in.choice.catalog.Ref))
	}
	in.state = state
	in.plan.Note(check.Notef(check.CodeNamespace, "using namespace %q, which the bundle suggests; -n chooses another", suggested))
	return nil
}

// missingNamespace returns the namespace to create, or nil if it exists.
func (in *installation) missingNamespace(ctx context.Context, suggested *corev1.Namespace) (missing *corev1.Namespace, err error) {
	name := in.state.Name
	switch absent, err := plan.LacksNamespace(ctx, in.cluster, name); {
	case !absent:
		return missing, err
	case suggested != nil && suggested.Name == name:
		return suggested, nil
	case in.request.CreateNamespace:
		return plan.NewNamespace(name), nil
	default:
		return nil, advice.Errorf("namespace %q does not exist", name).Try("Add --create-namespace, or choose another with -n.")
	}
}

// warnOfMissingTargets catches a misspelled --watch, which OLM would accept in silence.
func (in *installation) warnOfMissingTargets(ctx context.Context, scope olm.Scope) {
	for _, target := range scope.Targets {
		if target != scope.Namespace && isMissing(ctx, in.cluster, target) {
			in.plan.Note(check.Warnf(check.CodeNamespace, "the operator is to watch namespace %q, which does not exist", target))
		}
	}
}
