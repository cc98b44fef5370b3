package bundle

import (
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// Rules are permissions by the namespace in which they hold.
type Rules map[string][]rbacv1.PolicyRule

// ClusterWide is the key of the Rules that hold everywhere.
const ClusterWide = ""

func rule(resource schema.GroupResource, names []string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}, ResourceNames: names}
}

// add leaves out a rule that the others already cover.
func (r Rules) add(namespace string, rules ...rbacv1.PolicyRule) {
	for _, each := range rules {
		if covered, _ := validation.Covers(r.In(namespace), []rbacv1.PolicyRule{each}); !covered {
			r[namespace] = append(r[namespace], each)
		}
	}
}

// In returns all the rules that hold in a namespace.
func (r Rules) In(namespace string) []rbacv1.PolicyRule {
	if namespace == ClusterWide {
		return r[ClusterWide]
	}
	return slices.Concat(r[ClusterWide], r[namespace])
}

// Places returns the keys, ClusterWide first.
func (r Rules) Places() []string { return slices.Sorted(maps.Keys(r)) }

// With returns rules that allow what either allows.
func (r Rules) With(more Rules) Rules {
	union := Rules{}
	for place, rules := range r {
		union[place] = slices.Clone(rules)
	}
	for _, place := range more.Places() {
		union.add(place, more[place]...)
	}
	return union
}
