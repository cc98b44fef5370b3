package olmv1

import (
	"fmt"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Settings are the parts of an extension that can change. Nil and empty ones were not given.
type Settings struct {
	Version  *graph.Range
	Channels *[]string
	// Catalogs selects all of them if it has no terms.
	Catalogs  *metav1.LabelSelector
	Policy    ocv1.UpgradeConstraintPolicy
	CRDSafety ocv1.CRDUpgradeSafetyEnforcement
	// Labels removes those whose value is empty.
	Labels map[string]string
	Config Config
	// WatchNamespace points to an empty name for all namespaces.
	WatchNamespace *string
	// Reset clears what was not given.
	Reset bool
}

// ParseChannels reads names with commas between them.
func ParseChannels(text string) ([]string, error) {
	channels := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	for _, channel := range channels {
		if len(validation.IsDNS1123Subdomain(channel)) > 0 {
			return nil, fmt.Errorf("OLM v1 cannot name channel %q: it takes only lower-case letters, digits, dashes and dots; choose by --version instead", channel)
		}
	}
	return channels, nil
}

// ParseCatalogSelector reads a label selector, which may use != too.
func ParseCatalogSelector(text string) (*metav1.LabelSelector, error) {
	requirements, err := labels.ParseToRequirements(text)
	if err != nil {
		return nil, err
	}
	terms, seen := make([]string, len(requirements)), map[string]bool{}
	for i, requirement := range requirements {
		terms[i] = requirement.String()
		// A LabelSelector has no such operator.
		if key, value, negated := strings.Cut(terms[i], "!="); negated {
			terms[i] = fmt.Sprintf("%s notin (%s)", key, value)
		} else if strings.Contains(terms[i], "=") && seen[requirement.Key()] {
			// It holds one value for each key, so a second would replace the first.
			terms[i] = fmt.Sprintf("%s in (%s)", requirement.Key(), requirement.ValuesUnsorted()[0])
		}
		seen[requirement.Key()] = true
	}
	return metav1.ParseToLabelSelector(strings.Join(terms, ","))
}

// CatalogNamed returns the selector of one catalog.
func CatalogNamed(name string) (*metav1.LabelSelector, error) {
	if name == "" || len(validation.IsValidLabelValue(name)) > 0 {
		return nil, fmt.Errorf("%q is not the name of a ClusterCatalog", name)
	}
	return &metav1.LabelSelector{MatchLabels: map[string]string{ocv1.MetadataNameLabel: name}}, nil
}

// setsSpec reports whether the settings go beyond labels.
func (s Settings) setsSpec() bool {
	return s.Version != nil || s.Channels != nil || s.Catalogs != nil || s.Policy != "" || s.CRDSafety != "" || s.setsConfig() || s.Reset
}

func (s Settings) setsConfig() bool { return s.Config != nil || s.WatchNamespace != nil }

// fit refuses what the API server would drop in silence.
func (s Settings) fit(api servedAPI) error {
	if api.hasConfig || (len(s.Config) == 0 && (s.WatchNamespace == nil || *s.WatchNamespace == "")) {
		return nil
	}
	return advice.Errorf("this cluster's ClusterExtensions have no spec.config, so --watch-namespace and --config-file would be lost").
		Try("Leave them out, or install OLM v1's experimental manifests. OLM v0 has both features.")
}

func (s Settings) apply(extension *ocv1.ClusterExtension) error {
	spec := &extension.Spec
	if spec.Source.Catalog == nil {
		return fmt.Errorf("extension %q has a source of type %q, which is not a catalog", extension.Name, spec.Source.SourceType)
	}
	source := spec.Source.Catalog
	if s.Reset {
		*source = ocv1.CatalogFilter{PackageName: source.PackageName, UpgradeConstraintPolicy: ocv1.UpgradeConstraintPolicyCatalogProvided}
		spec.Install, spec.Config, extension.Labels = nil, nil, nil
	}
	if s.Version != nil {
		source.Version = s.Version.String()
	}
	if s.Channels != nil {
		source.Channels = *s.Channels
	}
	if s.Catalogs != nil {
		source.Selector = nil
		if len(s.Catalogs.MatchLabels)+len(s.Catalogs.MatchExpressions) > 0 {
			source.Selector = s.Catalogs
		}
	}
	if s.Policy != "" {
		source.UpgradeConstraintPolicy = s.Policy
	}
	if s.CRDSafety != "" {
		spec.Install = &ocv1.ClusterExtensionInstallConfig{Preflight: &ocv1.PreflightConfig{
			CRDUpgradeSafety: &ocv1.CRDUpgradeSafetyPreflightConfig{Enforcement: s.CRDSafety},
		}}
	}
	extension.Labels = relabelled(extension.Labels, s.Labels)
	return s.applyConfig(extension)
}

// relabelled returns labels with changes, of which an empty value removes one.
func relabelled(before, changes labels.Set) labels.Set {
	merged := labels.Merge(before, changes)
	for key, value := range changes {
		if value == "" {
			delete(merged, key)
		}
	}
	return merged
}
