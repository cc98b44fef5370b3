package check_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

var _ = DescribeTable("CRDOwner", func(metadata, want string) {
	Expect(check.CRDOwner(from[metav1.ObjectMeta](metadata), "mine", []string{"mine", "theirs"})).To(says(want))
},
	Entry("its own", `{labels: {olm.operatorframework.io/owner-name: mine}}`, ""),
	Entry("another's", `{labels: {olm.operatorframework.io/owner-name: theirs}}`, `belongs to extension "theirs"`),
	Entry("kept by one that is gone", `{labels: {olm.operatorframework.io/owner-name: gone}}`, ""),
	Entry("kept, and since used by OLM v0", `{labels: {olm.operatorframework.io/owner-name: gone, operators.coreos.com/app.ns: ""}}`, "OLM v0 operator app.ns"),
	Entry("a Helm chart's of the same name", `{annotations: {meta.helm.sh/release-name: mine}}`, "did not install it"),
)

var _ = DescribeTable("Supported", func(spec string, certificates bool, want string) {
	parsed, err := bundle.Parse([][]byte{[]byte(`{kind: ClusterServiceVersion, spec: ` + spec + `}`), []byte(`{kind: Service, metadata: {name: metrics}}`)})
	Expect(err).NotTo(HaveOccurred())
	if findings := check.Supported(parsed, certificates); want == "" {
		Expect(findings).To(BeEmpty())
	} else {
		Expect(findings).To(HaveExactElements(HaveField("Evidence", HaveExactElements(ContainSubstring(want)))))
	}
},
	Entry("a webhook with certificates", `{webhookdefinitions: [{type: ValidatingAdmissionWebhook}]}`, true, ""),
	Entry("two without", `{webhookdefinitions: [{type: ValidatingAdmissionWebhook}, {type: MutatingAdmissionWebhook}]}`, false, "cert-manager"),
	Entry("one for every group", `{webhookdefinitions: [{rules: [{apiGroups: ["*"]}]}]}`, true, "OLM's own API"),
	Entry("a conversion webhook with two modes",
		`{installModes: [{type: AllNamespaces, supported: true}, {type: OwnNamespace, supported: true}], webhookdefinitions: [{type: ConversionWebhook}]}`, true, "conversion webhook"),
	Entry("a CRD that is owned and not shipped", `{customresourcedefinitions: {owned: [{name: widgets.example.com}]}}`, true, "without shipping it"),
)
