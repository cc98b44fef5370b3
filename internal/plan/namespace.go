package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// SuggestedNamespace returns the namespace that a bundle asks for, or nil.
// A suggestion that cannot be used is a warning.
func SuggestedNamespace(csv *v1alpha1.ClusterServiceVersion) (*corev1.Namespace, []check.Finding) {
	if csv == nil {
		return nil, nil
	}
	var findings []check.Finding
	var template corev1.Namespace
	if text := csv.Annotations["operatorframework.io/suggested-namespace-template"]; text != "" {
		if err := json.Unmarshal([]byte(text), &template); err != nil {
			template, findings = corev1.Namespace{}, []check.Finding{check.Warnf(check.CodeNamespace, "ignoring the malformed namespace template of %s: %v", csv.Name, err)}
		}
	}
	name := cmp.Or(template.Name, strings.TrimSpace(csv.Annotations["operatorframework.io/suggested-namespace"]))
	if name == "" {
		return nil, findings
	}
	if err := kube.ValidateNamespace(name); err != nil {
		return nil, append(findings, check.Warnf(check.CodeNamespace, "ignoring the namespace that %s suggests: %v", csv.Name, err))
	}
	namespace := NewNamespace(name)
	namespace.Labels, namespace.Annotations = template.Labels, template.Annotations
	return namespace, findings
}

// NewNamespace returns the manifest of a plain namespace.
func NewNamespace(name string) *corev1.Namespace {
	return &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// LacksNamespace reports whether a namespace is known not to exist. One that is being deleted is an error.
func LacksNamespace(ctx context.Context, c client.Reader, name string) (bool, error) {
	live, err := kube.Get[corev1.Namespace](ctx, c, "", name)
	switch {
	case apierrors.IsForbidden(err):
		// Whoever has rights inside a namespace need not have any to the namespace itself.
		return false, nil
	case err != nil:
		return false, fmt.Errorf("read namespace %q: %w", name, err)
	case live != nil && live.DeletionTimestamp != nil:
		return false, advice.Errorf("namespace %q is being deleted", name).
			Try("Wait until it is gone, or choose another with -n.", advice.Kubectl("wait", "--for=delete", "namespace/"+name))
	default:
		return live == nil, nil
	}
}

// RequireEmpty fails if someone has put something into a new namespace.
func RequireEmpty(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	contents, err := cluster.Contents(ctx, namespace)
	if err != nil {
		return fmt.Errorf("cannot tell whether it is empty: %w", err)
	}
	for _, object := range contents {
		// OLM v0 copies its CSVs and roles into each namespace that an operator watches.
		byOLM := object.Labels[v1alpha1.CopiedLabelKey] != "" || object.Labels[olm.OwnerLabel] != "" || object.Kind == v1alpha1.InstallPlanKind
		if !byOLM && !kube.ComesWithNamespace(object) && object.DeletionTimestamp == nil {
			return fmt.Errorf("it holds %s by now", kube.RefTo(&object))
		}
	}
	return nil
}
