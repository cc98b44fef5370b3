package check_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

func widgetsOf(extension string) *apiextensionsv1.CustomResourceDefinition {
	return from[apiextensionsv1.CustomResourceDefinition](
		`{metadata: {name: widgets.g, labels: {olm.operatorframework.io/owner-name: ` + extension + `}}, spec: {group: g, names: {kind: Widget}}}`)
}

var _ = DescribeTable("ExtensionClashes", func(pkg, kind, crdOwner, want string) {
	extension := from[ocv1.ClusterExtension](`{metadata: {name: theirs}, spec: {source: {catalog: {packageName: app}}}}`)
	bundle := olm.Traits{Name: pkg + ".v1", Package: pkg, Provides: []olm.API{{Group: "g", Version: "v9", Kind: kind}}}
	Expect(check.ExtensionClashes(bundle, []*ocv1.ClusterExtension{extension}, []*apiextensionsv1.CustomResourceDefinition{widgetsOf(crdOwner)})).To(says(want))
},
	Entry("the same package", "app", "Gadget", "theirs", `extension "theirs" is already for package app`),
	Entry("the same kind, at any version", "fork", "Widget", "theirs", "already provides APIs of fork.v1"),
	Entry("another kind", "other", "Gadget", "theirs", ""),
	Entry("a CRD kept by an extension that is gone", "fork", "Widget", "gone", ""),
)

var _ = DescribeTable("UsesOf", func(spec string, want ...string) {
	csv := from[v1alpha1.ClusterServiceVersion](`{metadata: {name: app.v1, namespace: ns}, spec: ` + spec + `}`)
	Expect(check.UsesOf(widgetsOf("theirs"), []*v1alpha1.ClusterServiceVersion{csv})).To(HaveExactElements(want))
},
	Entry("an owner", `{customresourcedefinitions: {owned: [{name: widgets.g}]}}`, "app.v1 in namespace ns also owns CRD widgets.g"),
	Entry("a dependent", `{customresourcedefinitions: {required: [{name: widgets.g, kind: Widget, version: v1}]}}`, "app.v1 in namespace ns requires CRD widgets.g"),
	Entry("one that takes it for native", `{nativeAPIs: [{group: g, kind: Widget, version: v1}]}`, "app.v1 in namespace ns requires CRD widgets.g"),
	Entry("a stranger", `{customresourcedefinitions: {owned: [{name: gadgets.g}]}}`),
)
