package harness

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// User is a ServiceAccount that commands can run as.
type User struct {
	// Name is the user's name to the API server, as --as takes it.
	Name  string
	Token string

	subject rbacv1.Subject
}

// As runs commands as a user. Other helpers stay the administrator.
func (s Scenario) As(user *User) *Scenario {
	s.user = user
	return &s
}

// NewUser makes a user without any rights.
func (s *Scenario) NewUser(base string) *User {
	GinkgoHelper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: s.Name(base)}}
	s.Create(account)
	request := &authenticationv1.TokenRequest{}
	Expect(s.Client.SubResource("token").Create(s.Ctx, account, request)).To(Succeed())
	return &User{
		Name:    "system:serviceaccount:" + account.Namespace + ":" + account.Name,
		Token:   request.Status.Token,
		subject: rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name},
	}
}

// NewTenant makes a user who may only manage Subscriptions, InstallPlans, CSVs
// and OperatorGroups, and read PackageManifests, in the scenario's namespace.
func (s *Scenario) NewTenant() *User {
	GinkgoHelper()
	user := s.NewUser("tenant")
	s.Grant(user, fixture.Rule("packages.operators.coreos.com", "packagemanifests", "get", "list"), rbacv1.PolicyRule{
		APIGroups: []string{v1alpha1.GroupName},
		Resources: []string{"subscriptions", "installplans", "clusterserviceversions", "operatorgroups"},
		Verbs:     []string{"get", "list", "watch", "create", "update", "patch", "delete"},
	})
	return user
}

// NewAdmin makes a user who may do anything, and whose Requests can be counted.
func (s *Scenario) NewAdmin() *User {
	GinkgoHelper()
	user := s.NewUser("admin")
	s.GrantEverywhere(user, fixture.Rule("*", "*", "*"))
	return user
}

// Grant gives a user rights in the scenario's namespace.
func (s *Scenario) Grant(user *User, rules ...rbacv1.PolicyRule) {
	GinkgoHelper()
	binding := &rbacv1.RoleBinding{Subjects: []rbacv1.Subject{user.subject}}
	binding.Name, binding.RoleRef = s.createRole(rules)
	s.Create(binding)
	s.awaitRight(user, s.Namespace, rules[0])
}

// GrantEverywhere gives a user rights across the cluster.
func (s *Scenario) GrantEverywhere(user *User, rules ...rbacv1.PolicyRule) {
	GinkgoHelper()
	binding := &rbacv1.ClusterRoleBinding{Subjects: []rbacv1.Subject{user.subject}}
	binding.Name, binding.RoleRef = s.createRole(rules)
	s.Create(binding)
	s.awaitRight(user, metav1.NamespaceAll, rules[0])
}

func (s *Scenario) createRole(rules []rbacv1.PolicyRule) (string, rbacv1.RoleRef) {
	GinkgoHelper()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: s.Name("grant") + "-"}, Rules: rules}
	s.Create(role)
	return role.Name, rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name}
}

// awaitRight waits for the authorizer's cache to catch up.
func (s *Scenario) awaitRight(user *User, namespace string, rule rbacv1.PolicyRule) {
	GinkgoHelper()
	attributes := &authorizationv1.ResourceAttributes{
		Namespace: namespace, Group: rule.APIGroups[0], Resource: rule.Resources[0], Verb: rule.Verbs[0],
	}
	if len(rule.ResourceNames) > 0 {
		attributes.Name = rule.ResourceNames[0]
	}
	Eventually(func() bool {
		review := &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: user.Name, ResourceAttributes: attributes},
		}
		s.Create(review)
		return review.Status.Allowed
	}).Should(BeTrue())
}

// Requests lists all that the user has asked of the API server.
func (u *User) Requests() []cluster.Request {
	GinkgoHelper()
	RequireTestCluster("it reads the audit log")
	return must(suite.cluster.Requests(u.Name))
}
