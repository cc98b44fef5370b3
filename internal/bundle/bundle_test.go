package bundle_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

func parse(manifests ...string) (*bundle.Bundle, error) {
	var files [][]byte
	for _, manifest := range manifests {
		files = append(files, []byte(manifest))
	}
	return bundle.Parse(files)
}

var _ = Describe("A bundle", func() {
	It("has the rights of its CSV and of the roles that it binds", func() {
		parsed, err := parse(
			`{kind: ClusterServiceVersion, spec: {install: {spec: {permissions: [{rules: [{verbs: [get]}]}]}}}}`,
			`{kind: ClusterRole, metadata: {name: bound}, rules: [{verbs: [list]}]}`,
			`{kind: ClusterRole, metadata: {name: for-users}, rules: [{verbs: [delete]}]}`,
			`{kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: bound}}`,
			`{kind: RoleBinding, roleRef: {kind: ClusterRole, name: admin}}`,
			"Not a manifest: [",
		)
		Expect(err).NotTo(HaveOccurred())
		Expect(parsed.Rights()).To(Equal(bundle.Rights{
			Namespaced: []rbacv1.PolicyRule{{Verbs: []string{"get"}}},
			Cluster:    []rbacv1.PolicyRule{{Verbs: []string{"list"}}},
			Borrowed:   []rbacv1.RoleRef{{Kind: "ClusterRole", Name: "admin"}},
		}))
	})

	It("may be JSON that is no YAML", func() {
		Expect(parse(`{"kind": "ClusterServiceVersion", "spec": {"description": "\ud83d\ude00"}}`)).To(HaveField("CSV.Spec.Description", "😀"))
	})

	DescribeTable("is refused", func(manifest, want string) {
		Expect(parse(manifest)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("without a CSV", `{kind: Service}`, "no ClusterServiceVersion"),
		Entry("with a malformed manifest", `{kind: ClusterRole, rules: 3}`, "malformed ClusterRole"),
	)
})

var _ = It("A bundle with a quantity that takes minutes to round is refused", func() {
	Expect(parse(`{kind: ClusterServiceVersion, spec: {install: {spec: {deployments: [{spec: {template: {spec: {overhead: {cpu: "1e-300000000"}}}}}]}}}}`)).
		Error().To(MatchError(kube.ErrOutOfBounds))
})
