package check_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

func from[T any](text string) *T {
	value := new(T)
	Expect(yaml.Unmarshal([]byte(text), value)).To(Succeed())
	return value
}

// says matches no finding if text is empty, and else one whose summary holds it.
func says(text string) OmegaMatcher {
	if text == "" {
		return BeEmpty()
	}
	return HaveExactElements(HaveField("Summary", ContainSubstring(text)))
}

var _ = DescribeTable("MinKubeVersion", func(needed, server, want string) {
	csv := &v1alpha1.ClusterServiceVersion{Spec: v1alpha1.ClusterServiceVersionSpec{MinKubeVersion: needed}}
	Expect(check.MinKubeVersion(csv, server)).To(says(want))
},
	Entry("none", "", "v1.30.0", ""),
	Entry("met exactly, with a vendor's suffix", "1.30.2", "v1.30.2-eks-1a2b", ""),
	Entry("with a pre-release and a v", "v1.19.0-0", "v1.19.0+k3s1", ""),
	Entry("unmet", "1.31.0", "v1.30.9", "needs Kubernetes 1.31.0"),
	Entry("malformed", "one", "v1.30.9", "cannot parse"),
)

var _ = DescribeTable("InstallMode", func(targets []string, want string) {
	csv := from[v1alpha1.ClusterServiceVersion](`spec: {installModes: [
		{type: SingleNamespace, supported: true}, {type: MultiNamespace, supported: true}, {type: OwnNamespace, supported: false}]}`)
	Expect(check.InstallMode(csv, olm.NewScope("own", targets...))).To(says(want))
},
	Entry("another namespace", []string{"a"}, ""),
	Entry("its own is not a single one", []string{"own"}, "install mode OwnNamespace"),
	Entry("its own among several", []string{"own", "a"}, "install mode OwnNamespace"),
	Entry("a mode that is not listed", []string{""}, "install mode AllNamespaces"),
)

var _ = DescribeTable("Schema", func(spec string, want ...string) {
	version := from[apiextensionsv1.CustomResourceDefinitionVersion](`schema: {openAPIV3Schema: {type: object, properties: {spec: {
		type: object, required: [size], properties: {size: {type: integer, format: int32, maximum: 3}, note: {type: string, nullable: true},
		port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}, tags: {type: array, items: {type: string, enum: [a]}}}}}}}`)
	object := from[unstructured.Unstructured](`{apiVersion: g/v1, kind: Widget, metadata: {namespace: ns, name: w}, spec: ` + spec + `}`)
	var evidence []string
	for _, finding := range check.Schema("widgets.g", *version, []*unstructured.Unstructured{object}) {
		evidence = append(evidence, finding.Evidence...)
	}
	Expect(evidence).To(HaveExactElements(want))
},
	Entry("valid, with a null, a named port and an unknown field", `{size: 3, note: null, port: http, extra: 1}`),
	Entry("a missing field", `{}`, "Widget ns/w: spec.size is required"),
	Entry("each field", `{size: 4, tags: [a, b]}`,
		"Widget ns/w: spec.size should be less than or equal to 3", "Widget ns/w: spec.tags[1] should be one of [a]"),
)

var _ = DescribeTable("StoredVersions", func(versions, want string) {
	live := from[apiextensionsv1.CustomResourceDefinition](`status: {storedVersions: [v1, v2]}`)
	Expect(check.StoredVersions(live, from[apiextensionsv1.CustomResourceDefinition](`spec: {versions: `+versions+`}`))).To(says(want))
},
	Entry("kept, though not served", `[{name: v1, served: false}, {name: v2}, {name: v3}]`, ""),
	Entry("dropped", `[{name: v2}]`, "drops version v1"),
)

var _ = DescribeTable("Upgradeable", func(condition, want string) {
	Expect(check.Upgradeable(from[operatorsv2.OperatorCondition](condition))).To(says(want))
},
	Entry("silent", `{}`, ""),
	Entry("vetoed", `status: {conditions: [{type: Upgradeable, status: "False"}]}`, "Upgradeable=False"),
	Entry("vetoed a moment ago", `{"spec": {"conditions": [{"type": "Upgradeable", "status": "False"}]}}`, "Upgradeable=False"),
	Entry("overruled", `spec: {conditions: [{type: Upgradeable, status: "False"}], overrides: [{type: Upgradeable, status: "True"}]}`, ""),
	Entry("vetoed by an administrator", `spec: {overrides: [{type: Upgradeable, status: Unknown}]}`, "Upgradeable=False"),
)

var _ = It("shows only the rights that are new", func() {
	rule := func(resource string, verbs ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{resource}, Verbs: verbs}
	}
	before := bundle.Rights{Cluster: []rbacv1.PolicyRule{rule("pods", "*")}, Namespaced: []rbacv1.PolicyRule{rule("secrets", "get")}}
	after := bundle.Rights{
		Cluster:    []rbacv1.PolicyRule{rule("pods", "get"), rule("secrets", "list", "get")},
		Namespaced: []rbacv1.PolicyRule{rule("pods", "delete"), rule("secrets", "get", "update")},
	}
	Expect(check.RBACGain("v2", before, before)).To(BeEmpty())
	Expect(check.RBACGain("v2", before, after)).To(HaveExactElements(HaveField("Evidence", []string{
		"secrets: get list, cluster-wide", "secrets: update, in watched namespaces",
	})))
})

var _ = Describe("Overrides", func() {
	findings := []check.Finding{{Code: check.CodeSchema, Severity: check.Error}, {Code: check.CodeSelector, Severity: check.Error}}

	It("turn only the named errors into warnings", func() {
		overrides, err := check.ParseOverrides(" CRD-Schema ,")
		Expect(err).NotTo(HaveOccurred())
		shown, err := overrides.Judge(findings)
		Expect(shown).To(Equal([]check.Finding{{Code: check.CodeSchema, Severity: check.Warning}}))
		Expect(err).To(MatchError("preflight found 1 problem"))
	})

	It("reject a check that does not exist", func() {
		Expect(check.ParseOverrides("schema")).Error().To(MatchError(ContainSubstring("crd-schema")))
	})
})
