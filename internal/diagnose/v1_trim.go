package diagnose

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// trimV1Meta adds to trimMeta what tells whether, and since when, a status is out of date.
func trimV1Meta(full metav1.ObjectMeta) metav1.ObjectMeta {
	kept := trimMeta(full)
	kept.Generation, kept.ManagedFields = full.Generation, []metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(lastEdit(&full)))}}
	return kept
}

func trimClusterCatalog(full *ocv1.ClusterCatalog) *ocv1.ClusterCatalog {
	kept := &ocv1.ClusterCatalog{ObjectMeta: trimV1Meta(full.ObjectMeta), Spec: full.Spec, Status: full.Status}
	kept.Labels = full.Labels // An extension can select by any.
	return kept
}

func trimExtension(full *ocv1.ClusterExtension) *ocv1.ClusterExtension {
	kept := &ocv1.ClusterExtension{ObjectMeta: trimV1Meta(full.ObjectMeta), Status: *full.Status.DeepCopy(), Spec: ocv1.ClusterExtensionSpec{
		Namespace: full.Spec.Namespace, Source: full.Spec.Source,
		ServiceAccount: full.Spec.ServiceAccount, //nolint:staticcheck // Required up to 1.10.
	}}
	redactor := configRedactor(full)
	redact := func(conditions []metav1.Condition) {
		for i := range conditions {
			conditions[i].Message = redactor.Replace(conditions[i].Message)
		}
	}
	redact(kept.Status.Conditions)
	for _, revision := range kept.Status.ActiveRevisions {
		redact(revision.Conditions)
	}
	return kept
}

// configRedactor hides the strings of an inline configuration where a message
// quotes them. Names that the snapshot holds anyway stay.
func configRedactor(extension *ocv1.ClusterExtension) *strings.Replacer {
	var config any
	if extension.Spec.Config != nil && extension.Spec.Config.Inline != nil {
		_ = json.Unmarshal(extension.Spec.Config.Inline.Raw, &config) // The API server has parsed it.
	}
	var pairs []string
	for _, value := range stringsIn(config) {
		if !slices.Contains([]string{"", extension.Name, extension.Spec.Namespace, olm.PackageOf(extension)}, value) {
			pairs = append(pairs, fmt.Sprintf("%q", value), `"REDACTED"`, `"`+value+`"`, `"REDACTED"`, "'"+value+"'", "'REDACTED'")
		}
	}
	return strings.NewReplacer(pairs...)
}

func stringsIn(decoded any) (values []string) {
	switch node := decoded.(type) {
	case string:
		return []string{node}
	case []any:
		for _, child := range node {
			values = append(values, stringsIn(child)...)
		}
	case map[string]any:
		for _, child := range node {
			values = append(values, stringsIn(child)...)
		}
	}
	return values
}
