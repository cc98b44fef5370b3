package bundle_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

const operator = `{kind: ClusterServiceVersion, metadata: {name: app.v1.0.0}, spec: {
  webhookdefinitions: [{type: MutatingAdmissionWebhook, generateName: fill.example.com-, deploymentName: app}],
  install: {spec: {deployments: [{name: app}], permissions: [{serviceAccountName: app, rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]}]}}}}`

// allows takes "verb resource.group[ name]".
func allows(rules []rbacv1.PolicyRule, request string) bool {
	words := strings.Fields(request)
	resource, group, _ := strings.Cut(words[1], ".")
	covered, _ := validation.Covers(rules, []rbacv1.PolicyRule{{Verbs: words[:1], APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: words[2:]}})
	return covered
}

var _ = Describe("An installer", func() {
	everywhere, watching := olm.NewScope("home", ""), olm.NewScope("home", "watched")

	DescribeTable("is allowed", func(scope olm.Scope, namespace, request string, want bool) {
		parsed, err := parse(operator,
			`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence}}`,
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: looks}, roleRef: {kind: ClusterRole, name: view}}`)
		Expect(err).NotTo(HaveOccurred())
		rules, err := parsed.InstallerRules("app", scope)
		Expect(err).NotTo(HaveOccurred())
		Expect(allows(rules.In(namespace), request)).To(Equal(want))
	},
		Entry("to create a Deployment at home", everywhere, "home", "create deployments.apps", true),
		Entry("not elsewhere", everywhere, "other", "create deployments.apps", false),
		Entry("to watch Deployments everywhere", everywhere, "other", "watch deployments.apps", true),
		Entry("to delete its own", everywhere, "home", "delete deployments.apps app", true),
		Entry("not another", everywhere, "home", "delete deployments.apps neighbour", false),
		Entry("to patch a shipped manifest", everywhere, "home", "patch networkpolicies.networking.k8s.io fence", true),
		Entry("to manage a webhook", everywhere, "", "update mutatingwebhookconfigurations.admissionregistration.k8s.io fill.example.com", true),
		Entry("and its certificate", everywhere, "home", "get certificates.cert-manager.io app-service-cert", true),
		Entry("to bind a role that the bundle borrows", everywhere, "home", "bind clusterroles.rbac.authorization.k8s.io view", true),
		Entry("not any other", everywhere, "home", "bind clusterroles.rbac.authorization.k8s.io admin", false),
		Entry("not to escalate", everywhere, "", "escalate clusterroles.rbac.authorization.k8s.io", false),
		Entry("what the operator may, wherever that watches", everywhere, "other", "get secrets", true),
		Entry("also in one watched namespace", watching, "watched", "get secrets", true),
		Entry("but then not at home", watching, "home", "get secrets", false),
	)

	DescribeTable("cannot be derived for a bundle", func(manifest, want string) {
		parsed, err := parse(operator, manifest)
		Expect(err).NotTo(HaveOccurred())
		Expect(parsed.InstallerRules("app", everywhere)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("that binds cluster-admin", `{kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: cluster-admin}}`, "binds cluster-admin"),
		Entry("that aggregates roles", `{kind: ClusterRole, metadata: {name: all}, aggregationRule: {}}`, "aggregated ClusterRole all"),
	)
})
