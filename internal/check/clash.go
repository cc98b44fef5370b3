package check

import (
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Clashes checks a new bundle against the cluster's OperatorGroups and
// Subscriptions: no overlapping group may already have its package or its APIs,
// and its own group must be free to take them.
func Clashes(bundle olm.Traits, scope olm.Scope, groups []*operatorsv1.OperatorGroup, subscriptions []*v1alpha1.Subscription) []Finding {
	var findings []Finding
	for _, group := range groups {
		provided, others := splitAPIs(bundle, group)
		finding := Finding{Code: CodeClash, Severity: Error, Object: kube.RefTo(group)}
		theirs := olm.ScopeOf(group)
		twin := slices.ContainsFunc(subscriptions, func(s *v1alpha1.Subscription) bool {
			return s.Namespace == group.Namespace && s.Spec != nil && s.Spec.Package == bundle.Package
		})
		switch own := group.Namespace == scope.Namespace; {
		case own && group.Spec.StaticProvidedAPIs && len(others) > 0:
			finding.Summary = fmt.Sprintf("OperatorGroup %s has staticProvidedAPIs, and they lack those of %s", group.Name, bundle.Name)
			finding.Evidence = others
			finding.Fix = advice.Do("Install into another namespace.")
		case own || !scope.Overlaps(theirs):
			continue
		case twin:
			finding.Summary = fmt.Sprintf("%s is already installed in namespace %q, and both would watch the same namespaces", bundle.Package, group.Namespace)
			finding.Evidence = []string{fmt.Sprintf("there: %s; here: %s", theirs, scope)}
			finding.Fix = advice.Do("Use that installation, or keep the two apart with --watch.", advice.Plugin("list", "-n", group.Namespace))
		case len(provided) > 0:
			finding.Summary = fmt.Sprintf("an operator in namespace %q already provides APIs of %s to the same namespaces", group.Namespace, bundle.Name)
			finding.Evidence = Abridge(provided)
			finding.Fix = advice.Do("Uninstall that operator, or keep the two apart with --watch.", advice.Plugin("list", "-n", group.Namespace))
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

// splitAPIs divides a bundle's APIs into those that the group provides and the others.
func splitAPIs(bundle olm.Traits, group *operatorsv1.OperatorGroup) (provided, others []string) {
	annotated := strings.Split(group.Annotations[operatorsv1.OperatorGroupProvidedAPIsAnnotationKey], ",")
	for _, api := range bundle.Provides {
		if slices.Contains(annotated, api.String()) {
			provided = append(provided, api.String())
		} else {
			others = append(others, api.String())
		}
	}
	return provided, others
}
