package check

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// InstallMode checks that a release can watch the namespaces of its OperatorGroup.
func InstallMode(csv *v1alpha1.ClusterServiceVersion, scope olm.Scope) []Finding {
	supported := olm.SupportedModes(csv)
	names := make([]string, len(supported))
	for i, mode := range supported {
		names[i] = string(mode)
	}
	for _, needed := range scope.Modes() {
		if slices.Contains(supported, needed) {
			continue
		}
		return []Finding{{
			Code: CodeInstallMode, Severity: Error, Object: refToCSV(csv),
			Summary: fmt.Sprintf("%s does not support install mode %s", csv.Name, needed),
			Evidence: []string{
				fmt.Sprintf("the OperatorGroup in namespace %q calls for %s", scope.Namespace, scope),
				advice.List("supported", orNone(names)),
			},
			Fix: advice.Do("Use a namespace whose OperatorGroup has a supported mode (a new one takes --install-mode), or a version that supports this one."),
		}}
	}
	return nil
}

func orNone(names []string) []string {
	if len(names) == 0 {
		return []string{"none"}
	}
	return names
}

// refToCSV leaves out the namespace, which in a bundle is a placeholder.
func refToCSV(csv *v1alpha1.ClusterServiceVersion) kube.Ref {
	return kube.Ref{Kind: v1alpha1.ClusterServiceVersionKind, Name: csv.Name}
}
