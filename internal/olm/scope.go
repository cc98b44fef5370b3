package olm

import (
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// Scope is where an operator lives and which namespaces it watches.
type Scope struct {
	Namespace string
	All       bool
	// Targets is sorted, and empty when All is set or a selector matches nothing.
	Targets []string
}

// NewScope returns the scope with these targets. An empty name means all namespaces.
func NewScope(namespace string, targets ...string) Scope {
	if slices.Contains(targets, "") {
		return Scope{Namespace: namespace, All: true}
	}
	return Scope{Namespace: namespace, Targets: slices.Compact(slices.Sorted(slices.Values(targets)))}
}

// ScopeOf returns the scope that a group gives its operators.
func ScopeOf(group *operatorsv1.OperatorGroup) Scope {
	selector := group.Spec.Selector
	switch {
	case len(group.Spec.TargetNamespaces) > 0:
		return NewScope(group.Namespace, group.Spec.TargetNamespaces...)
	case selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0:
		return NewScope(group.Namespace, "")
	default:
		return NewScope(group.Namespace, group.Status.Namespaces...)
	}
}

// ScopeOfCSV returns the scope that OLM last gave a CSV, or else its own namespace.
func ScopeOfCSV(csv *v1alpha1.ClusterServiceVersion) Scope {
	if targets, ok := csv.Annotations[operatorsv1.OperatorGroupTargetsAnnotationKey]; ok {
		return NewScope(csv.Namespace, strings.Split(targets, ",")...)
	}
	return NewScope(csv.Namespace, csv.Namespace)
}

// Modes returns the install modes that an operator needs for this scope.
func (s Scope) Modes() []v1alpha1.InstallModeType {
	own := slices.Contains(s.Targets, s.Namespace)
	switch {
	case s.All:
		return []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeAllNamespaces}
	case len(s.Targets) > 1 && own:
		return []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeMultiNamespace, v1alpha1.InstallModeTypeOwnNamespace}
	case len(s.Targets) > 1:
		return []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeMultiNamespace}
	case own:
		return []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeOwnNamespace}
	default:
		return []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeSingleNamespace}
	}
}

// Watches reports whether objects in the namespace are the operator's.
// Cluster-scoped objects, whose namespace is empty, always are.
func (s Scope) Watches(namespace string) bool {
	return s.All || namespace == "" || slices.Contains(s.Targets, namespace)
}

// Overlaps reports whether OLM forbids the two scopes to provide the same API.
// For this purpose each includes its own namespace.
func (s Scope) Overlaps(other Scope) bool {
	touches := func(namespace string) bool { return namespace == other.Namespace || other.Watches(namespace) }
	return s.All || touches(s.Namespace) || slices.ContainsFunc(s.Targets, touches)
}

// SameTargets reports whether both scopes watch the same namespaces.
func (s Scope) SameTargets(other Scope) bool {
	return s.All == other.All && slices.Equal(s.Targets, other.Targets)
}

// String returns the scope as --install-mode spells it.
func (s Scope) String() string {
	mode := s.Modes()[0]
	switch {
	case mode == v1alpha1.InstallModeTypeAllNamespaces, mode == v1alpha1.InstallModeTypeOwnNamespace:
		return string(mode)
	case len(s.Targets) == 0:
		return "no namespace"
	default:
		return string(mode) + "=" + strings.Join(s.Targets, ",")
	}
}

// SupportedModes returns the install modes that a CSV supports.
func SupportedModes(csv *v1alpha1.ClusterServiceVersion) []v1alpha1.InstallModeType {
	var modes []v1alpha1.InstallModeType
	for _, mode := range csv.Spec.InstallModes {
		if mode.Supported {
			modes = append(modes, mode.Type)
		}
	}
	return modes
}
