package operand_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

const widgets = `
metadata: {name: widgets.g}
spec:
  group: g
  names: {kind: Widget, shortNames: [wg]}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              ratio: {type: number}
              tag: {type: string}
              paused: {type: boolean}
              port: {x-kubernetes-int-or-string: true}
              zones: {type: array, items: {type: string}}
              nodes: {type: array, items: {type: object, properties: {id: {type: string}}}}
              limits: {type: object, additionalProperties: {type: string}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

func build(recipe operand.Recipe, examples string, settings ...string) (*unstructured.Unstructured, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	Expect(yaml.Unmarshal([]byte(widgets), &crd)).To(Succeed())
	csv := &v1alpha1.ClusterServiceVersion{}
	csv.Annotations = map[string]string{"alm-examples": examples}
	parsed, err := operand.Examples(csv)
	if err != nil {
		return nil, err
	}
	for _, text := range settings {
		setting, err := operand.ParseSetting(text)
		if err != nil {
			return nil, err
		}
		recipe.Settings = append(recipe.Settings, setting...)
	}
	object, _, err := recipe.Build([]operand.Type{operand.TypeOf(&crd)}, parsed)
	return object, err
}

func asYAML(value any) []byte {
	text, err := yaml.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return text
}

var _ = Describe("--set", func() {
	DescribeTable("gives a value the schema's type", func(setting, want string) {
		object, err := build(operand.Recipe{Kind: "widget"}, "", setting)
		Expect(err).NotTo(HaveOccurred())
		Expect(asYAML(object.Object["spec"])).To(MatchYAML(want))
	},
		Entry(nil, "spec.size=010", `size: 10`),
		Entry(nil, ".spec.ratio = 0.5", `ratio: 0.5`),
		Entry(nil, "spec.tag=1.10", `tag: "1.10"`),
		Entry(nil, "spec.tag=a=b,c", `tag: "a=b,c"`),
		Entry(nil, "spec.paused=True", `paused: true`),
		Entry(nil, "spec.port=80", `port: 80`),
		Entry(nil, "spec.port=25%", `port: 25%`),
		Entry(nil, "spec.zones=1, b", `zones: ["1", b]`),
		Entry(nil, `spec.nodes=[{id: a}]`, `nodes: [{id: a}]`),
		Entry(nil, `spec.nodes=[{"id": "\ud83d\ude00"}]`, `nodes: [{id: 😀}]`),
		Entry(nil, "spec.nodes[0].id=7", `nodes: [{id: "7"}]`),
		Entry(nil, `spec.limits.example\.com/gpu=1`, `limits: {example.com/gpu: "1"}`),
		Entry(nil, `spec.limits["example.com/gpu"]=1`, `limits: {example.com/gpu: "1"}`),
		Entry(nil, "spec.free.a.b=3", `free: {a: {b: 3}}`),
	)

	DescribeTable("names the fault", func(setting, want string) {
		Expect(build(operand.Recipe{Kind: "widget"}, "", setting)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "spec.size", "path=value"),
		Entry(nil, "spec..size=1", "not a path"),
		Entry(nil, "spec.sise=1", `no field "sise"`),
		Entry(nil, "spec.size=big", "of type integer"),
		Entry(nil, "spec.size=1.5", "of type integer"),
		Entry(nil, "spec.size.x=1", "not an object"),
		Entry(nil, "spec.nodes[2].id=a", "the next index is 0"),
	)

	It("keeps a label a string", func() {
		object, err := build(operand.Recipe{Kind: "widget"}, "", "metadata.labels.tier=1")
		Expect(err).NotTo(HaveOccurred())
		Expect(object.GetLabels()).To(Equal(map[string]string{"tier": "1"}))
	})
})

var _ = Describe("Build", func() {
	const small = `{"apiVersion":"g/v1","kind":"Widget","metadata":{"name":"small","namespace":"theirs"},"spec":{"size":1,"tag":"x"},"status":{}}`
	const both = `[` + small + `,{},{"apiVersion":"g/v1","kind":"Widget","metadata":{"name":"big"},"spec":{"size":9}}]`

	values := func(text string) *unstructured.Unstructured {
		parsed, err := operand.ParseValues([]byte(text))
		Expect(err).NotTo(HaveOccurred())
		return parsed
	}

	DescribeTable("makes the object", func(recipe operand.Recipe, file, examples, want string) {
		if file != "" {
			recipe.Values = values(file)
		}
		object, err := build(recipe, examples)
		Expect(err).NotTo(HaveOccurred())
		Expect(asYAML(object)).To(MatchYAML(`{apiVersion: g/v1, kind: Widget, ` + want + `}`))
	},
		Entry("from the only example", operand.Recipe{Kind: "WG"}, "", small, `metadata: {name: small}, spec: {size: 1, tag: x}`),
		Entry("from a chosen one, renamed", operand.Recipe{Kind: "widgets.g/big", Name: "mine"}, "", both, `metadata: {name: mine}, spec: {size: 9}`),
		Entry("with fields merged in", operand.Recipe{Kind: "widget"}, "spec: {size: 2}", small, `metadata: {name: small}, spec: {size: 2, tag: x}`),
		Entry("from a saved object", operand.Recipe{}, "kind: Widget\napiVersion: g/v1\nmetadata: {name: saved, uid: u, ownerReferences: [{uid: gone}]}", both, `metadata: {name: saved}`),
	)

	DescribeTable("does not guess", func(kind, examples, want string) {
		Expect(build(operand.Recipe{Kind: kind}, examples)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("among examples", "widget", both, "several examples"),
		Entry("at a kind", "gadget", both, `no kind "gadget"`),
		Entry("without an example", "widget", "[]", "no example of Widget"),
		Entry("at broken JSON", "widget", "[{", "not valid JSON"),
	)
})

var _ = DescribeTable("A file is refused", func(text, want string) {
	Expect(operand.ParseValues([]byte(text))).Error().To(MatchError(ContainSubstring(want)))
},
	Entry("when empty", "# nothing", "empty"),
	Entry("when it is a List", "{kind: List, items: []}", "a list"),
	Entry("when its name is a number", "metadata: {name: 123}", "in quotes"),
)

var _ = DescribeTable("A live object fulfils", func(wanted string, want bool) {
	live, _ := operand.ParseValues([]byte(`spec: {tag: a, size: 1, nodes: [{id: a, port: 80}]}`))
	parsed, _ := operand.ParseValues([]byte(wanted))
	Expect(operand.Fulfils(live, parsed)).To(Equal(want))
},
	Entry("one without its defaults", `spec: {nodes: [{id: a}]}`, true),
	Entry("not an emptied value", `spec: {tag: ""}`, false),
	Entry("not a shorter list", `spec: {nodes: []}`, false),
)
