package olmv0

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// suggestedNamespace returns the namespace that a bundle asks for, or nil.
// A suggestion that cannot be used is a warning.
func suggestedNamespace(csv *v1alpha1.ClusterServiceVersion) (*corev1.Namespace, []check.Finding) {
	if csv == nil {
		return nil, nil
	}
	var findings []check.Finding
	var template corev1.Namespace
	if text := csv.Annotations["operatorframework.io/suggested-namespace-template"]; text != "" {
		if err := json.Unmarshal([]byte(text), &template); err != nil {
			template, findings = corev1.Namespace{}, []check.Finding{check.Warnf(codeNamespace, "ignoring the malformed namespace template of %s: %v", csv.Name, err)}
		}
	}
	name := cmp.Or(template.Name, strings.TrimSpace(csv.Annotations["operatorframework.io/suggested-namespace"]))
	if name == "" {
		return nil, findings
	}
	if err := kube.ValidateNamespace(name); err != nil {
		return nil, append(findings, check.Warnf(codeNamespace, "ignoring the namespace that %s suggests: %v", csv.Name, err))
	}
	namespace := newNamespace(name)
	namespace.Labels, namespace.Annotations = template.Labels, template.Annotations
	return namespace, findings
}

func newNamespace(name string) *corev1.Namespace {
	return &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// followSuggestion moves the install to the suggested namespace, if it can work there.
func (in *installation) followSuggestion(ctx context.Context, suggested string) error {
	stay := func(why string) error {
		in.plan.Note(check.Notef(codeNamespace, "staying in namespace %q: the bundle suggests %q, but %s", in.state.Name, suggested, why))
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
	in.plan.Note(check.Notef(codeNamespace, "using namespace %q, which the bundle suggests; -n chooses another", suggested))
	return nil
}

// missingNamespace returns the namespace to create, or nil if it exists.
func (in *installation) missingNamespace(ctx context.Context, suggested *corev1.Namespace) (missing *corev1.Namespace, err error) {
	name := in.state.Name
	live, err := kube.Get[corev1.Namespace](ctx, in.cluster, "", name)
	switch {
	case apierrors.IsForbidden(err):
		// Whoever has rights inside a namespace need not have any to the namespace itself.
		return missing, nil
	case err != nil:
		return nil, fmt.Errorf("read namespace %q: %w", name, err)
	case live != nil && live.DeletionTimestamp != nil:
		return nil, advice.Errorf("namespace %q is being deleted", name).
			Try("Wait until it is gone, or choose another with -n.", advice.Kubectl("wait", "--for=delete", "namespace/"+name))
	case live != nil:
		return missing, nil
	case suggested != nil && suggested.Name == name:
		return suggested, nil
	case in.request.CreateNamespace:
		return newNamespace(name), nil
	default:
		return nil, advice.Errorf("namespace %q does not exist", name).Try("Add --create-namespace, or choose another with -n.")
	}
}

// warnOfMissingTargets catches a misspelled --watch, which OLM would accept in silence.
func (in *installation) warnOfMissingTargets(ctx context.Context, scope olm.Scope) {
	for _, target := range scope.Targets {
		if live, err := kube.Get[corev1.Namespace](ctx, in.cluster, "", target); live == nil && err == nil && target != scope.Namespace {
			in.plan.Note(check.Warnf(codeNamespace, "the operator is to watch namespace %q, which does not exist", target))
		}
	}
}
