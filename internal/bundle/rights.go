package bundle

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Rights are what a release may do.
type Rights struct {
	// Namespaced rules hold in the namespaces that the operator watches.
	Namespaced []rbacv1.PolicyRule
	Cluster    []rbacv1.PolicyRule
	// Borrowed are roles that the bundle binds but does not ship, such as cluster-admin.
	Borrowed []rbacv1.RoleRef
}

// Rights returns the permissions of the CSV and of the bindings that come with it.
func (b *Bundle) Rights() Rights {
	var rights Rights
	strategy := b.CSV.Spec.InstallStrategy.StrategySpec
	for _, permission := range strategy.Permissions {
		rights.Namespaced = append(rights.Namespaced, permission.Rules...)
	}
	for _, permission := range strategy.ClusterPermissions {
		rights.Cluster = append(rights.Cluster, permission.Rules...)
	}
	for _, binding := range b.Bindings {
		i := slices.IndexFunc(b.Roles, func(role *rbacv1.Role) bool {
			return role.Kind == binding.RoleRef.Kind && role.Name == binding.RoleRef.Name
		})
		switch {
		case i < 0:
			rights.Borrowed = append(rights.Borrowed, rbacv1.RoleRef{Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name})
		case binding.Kind == "ClusterRoleBinding":
			rights.Cluster = append(rights.Cluster, b.Roles[i].Rules...)
		default:
			rights.Namespaced = append(rights.Namespaced, b.Roles[i].Rules...)
		}
	}
	return rights
}
