package check

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
)

// RBACGain shows what a release may do that its predecessor could not. It never stops a command.
func RBACGain(csv string, before, after bundle.Rights) []Finding {
	gains := append(
		Gained("cluster-wide", before.Cluster, after.Cluster),
		Gained("in watched namespaces", slices.Concat(before.Cluster, before.Namespaced), after.Namespaced)...)
	for _, role := range after.Borrowed {
		if !slices.Contains(before.Borrowed, role) {
			gains = append(gains, fmt.Sprintf("all that %s %s allows", role.Kind, role.Name))
		}
	}
	if len(gains) == 0 {
		return nil
	}
	finding := Notef(CodeRBAC, "%s gains permissions", csv)
	finding.Evidence = gains
	return []Finding{finding}
}

// Gained describes what the later rules allow beyond the earlier ones, a line for each resource.
func Gained(where string, before, after []rbacv1.PolicyRule) []string {
	// Covers breaks the new rules down to one verb on one thing each.
	_, uncovered := validation.Covers(before, after)
	verbs := map[string][]string{}
	for _, rule := range uncovered {
		subject := strings.Join(rule.NonResourceURLs, ", ")
		if len(rule.Resources) > 0 {
			resource, subresource, _ := strings.Cut(rule.Resources[0], "/")
			subject = path.Join(schema.GroupResource{Group: rule.APIGroups[0], Resource: resource}.String(), subresource)
		}
		if len(rule.ResourceNames) > 0 {
			subject += " named " + rule.ResourceNames[0]
		}
		verbs[subject] = append(verbs[subject], rule.Verbs...)
	}
	var lines []string
	for _, subject := range slices.Sorted(maps.Keys(verbs)) {
		slices.Sort(verbs[subject])
		lines = append(lines, fmt.Sprintf("%s: %s, %s", subject, strings.Join(slices.Compact(verbs[subject]), " "), where))
	}
	return lines
}
