package operand_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

const fuzzedExample = `[{"apiVersion": "g/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"nodes": [{"id": "a"}], "free": {"a": [1]}}}]`

// expectSendable requires of a built operand what the client does: a name, and content that it can copy and encode.
func expectSendable(object *unstructured.Unstructured, err error) {
	if err != nil {
		return
	}
	Expect(object.GetName()).NotTo(BeEmpty())
	Expect(object.GroupVersionKind().GroupKind().String()).To(Equal("Widget.g"))
	Expect(object.DeepCopy().MarshalJSON()).Error().NotTo(HaveOccurred())
}

func FuzzSetting(f *testing.F) {
	for _, text := range []string{
		"spec.size=010", "spec.ratio=.inf", "spec.zones=a,b", "spec.zones=[a]", "spec.nodes[1].id=b", `metadata.labels.a\.b/c=1`, `spec.limits["a.b"]=1`,
		"spec.free.a[0]={b: [~, 1e400, 18446744073709551615]}", "spec.free=&a [*a]", "metadata={}", "kind=Other", "[0]=1", "spec.free" + strings.Repeat(".a", 200) + "=1",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		RegisterTestingT(t)
		expectSendable(build(operand.Recipe{Kind: "Widget"}, fuzzedExample, text))
	})
}

func FuzzValues(f *testing.F) {
	for _, text := range []string{
		"spec: {size: 1}", "apiVersion: g/v1\nkind: Widget\nmetadata: {name: w}\n---\n", `{"spec": {"nodes": null}}`, "metadata: 1", "metadata:", "kind: [a]", "kind: ~",
		"apiVersion: other/v1", "items: []", "a: &a {b: 1}\nspec: {<<: *a}", "spec: {1: .nan}", "spec: !!binary /w==",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		RegisterTestingT(t)
		if values, err := operand.ParseValues(text); err == nil {
			expectSendable(build(operand.Recipe{Kind: "Widget", Values: values}, fuzzedExample))
		}
	})
}

func FuzzExamples(f *testing.F) {
	for _, text := range []string{
		fuzzedExample, `{"apiVersion": "g/v1", "kind": "Widget"}`, `[{}, null, 1]`, `[{"apiVersion": "g/v1", "kind": "Widget", "metadata": 1}]`, `[{"kind": "WidgetList", "items": []}]`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		RegisterTestingT(t)
		expectSendable(build(operand.Recipe{Kind: "Widget"}, text))
	})
}
