package bundle

import (
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// InstallerRules returns what a ServiceAccount needs for OLM v1 to install the
// bundle in its name, and no more. It fails if only an administrator could.
func (b *Bundle) InstallerRules(extension string, scope olm.Scope) (Rules, error) {
	rendered := b.render(scope)
	rules := Rules{}
	// Where owner references are policed, as on OpenShift, an owner must be updatable.
	rules.add(ClusterWide, rule(ocv1.GroupVersion.WithResource("clusterextensions/finalizers").GroupResource(), []string{extension}, "update"))

	type target struct {
		resource  schema.GroupResource
		namespace string
	}
	names := map[target][]string{}
	var targets []target
	for _, object := range rendered.Objects {
		if object.Aggregates {
			return nil, fmt.Errorf("%s ships the aggregated ClusterRole %s, which only a holder of every permission may create", b.CSV.Name, object.Name)
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.Kind)
		at := target{resource.GroupResource(), object.Namespace}
		if names[at] == nil {
			targets = append(targets, at)
		}
		names[at] = append(names[at], object.Name)
	}
	for _, at := range targets {
		// OLM watches each kind everywhere for drift, and a creation cannot be limited by name.
		rules.add(ClusterWide, rule(at.resource, nil, "list", "watch"))
		rules.add(at.namespace, rule(at.resource, nil, "create"),
			rule(at.resource, slices.Compact(slices.Sorted(slices.Values(names[at]))), "get", "update", "patch", "delete"))
	}

	for _, binding := range b.Bindings {
		role := binding.RoleRef
		if role.Kind == "ClusterRole" && role.Name == "cluster-admin" {
			return nil, fmt.Errorf("%s binds cluster-admin, which its installer would have to be too", b.CSV.Name)
		}
		if !slices.ContainsFunc(b.Roles, func(own *rbacv1.Role) bool { return own.Kind == role.Kind && own.Name == role.Name }) {
			resource, _ := meta.UnsafeGuessKindToResource(rbacv1.SchemeGroupVersion.WithKind(role.Kind))
			rules.add(placeOf(binding.Kind, scope), rule(resource.GroupResource(), []string{role.Name}, "bind"))
		}
	}
	// Kubernetes lets nobody hand out a permission that they do not hold.
	return rules.With(rendered.Rules), nil
}
