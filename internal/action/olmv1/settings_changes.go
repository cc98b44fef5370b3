package olmv1

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// describeChanges has a line for each setting that differs.
func describeChanges(before, after *ocv1.ClusterExtension) (lines []string) {
	old := settingsShown(before)
	for i, now := range settingsShown(after) {
		if now != old[i] {
			lines = append(lines, fmt.Sprintf("%s: %s → %s", now.name, old[i].value, now.value))
		}
	}
	return lines
}

type shownSetting struct{ name, value string }

func settingsShown(extension *ocv1.ClusterExtension) []shownSetting {
	source, safety := olm.SourceOf(extension), ocv1.CRDUpgradeSafetyEnforcementStrict
	if install := extension.Spec.Install; install != nil && install.Preflight != nil && install.Preflight.CRDUpgradeSafety != nil {
		safety = install.Preflight.CRDUpgradeSafety.Enforcement
	}
	catalogs := "all"
	if source.Selector != nil {
		catalogs = metav1.FormatLabelSelector(source.Selector)
	}
	config, _ := json.Marshal(configOf(extension))
	return []shownSetting{
		{"version", cmp.Or(source.Version, "any")},
		{"channels", cmp.Or(strings.Join(source.Channels, ","), "all")},
		{"catalogs", catalogs},
		{"upgrade constraint policy", string(cmp.Or(source.UpgradeConstraintPolicy, ocv1.UpgradeConstraintPolicyCatalogProvided))},
		{"CRD upgrade safety", string(safety)},
		{"config", string(config)},
		{"labels", cmp.Or(labels.Set(extension.Labels).String(), "none")},
	}
}
