package kube_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

var _ = Describe("DecodeOne", func() {
	type document struct {
		Name string `json:"name"`
	}

	DescribeTable("reads a file as people save it", func(text, want string) {
		var got document
		Expect(kube.DecodeOne([]byte(text), &got)).To(Succeed())
		Expect(got.Name).To(Equal(want))
	},
		Entry("YAML", "name: a", "a"),
		Entry("JSON with tabs and CRLF", "{\r\n\t\"name\": \"a\"\r\n}\r\n", "a"),
		Entry("JSON with escapes that YAML lacks", `{"name": "\ud83d\ude00 a\/b"}`, "😀 a/b"),
		Entry("JSON with characters that YAML refuses or folds", "{\"name\": \"a\u007f\u0085b\"}", "a\u007f\u0085b"),
		Entry("with separators and comments", "# about\n---\nname: a\n---\n# end\n", "a"),
		Entry("with an anchor", "name: &n a", "a"),
		Entry("with a commit's hash that looks like a number", "name: '1e3994967296'", "1e3994967296"),
		Entry("empty", "\n", ""),
	)

	DescribeTable("names the fault", func(text, want string) {
		Expect(kube.DecodeOne([]byte(text), &document{})).To(MatchError(ContainSubstring(want)))
	},
		Entry("an unknown field", "nam: a", `unknown field "nam"`),
		Entry("another letter case", "Name: a", `unknown field "Name"`),
		Entry("a repeated field", "name: a\nname: b", "already set"),
		Entry("a repeated field in JSON", `{"name": "a", "name": "b"}`, `duplicate field "name"`),
		Entry("JSON in Latin-1", "{\"name\": \"z\xfcrich\"}", "UTF-8"),
		Entry("JSON with half a character", `{"name": "\ud83d"}`, "invalid Unicode"),
		Entry("deep JSON", strings.Repeat("[", 101)+strings.Repeat("]", 101), "nested more than 100 levels"),
		Entry("large JSON", `{"name": "`+strings.Repeat("x", 8<<20)+`"}`, "larger than 8 MiB"),
		Entry("two documents", "name: a\n---\nname: b", "several documents"),
		Entry("a list", "- name: a", "must hold fields"),
		Entry("a wrong type", "name: [a]", "name of type string"),
		Entry("deep nesting", "name: "+strings.Repeat("[", 100)+strings.Repeat("]", 100), "nested more than 100 levels"),
		Entry("deep nesting through an alias", "a: &a "+strings.Repeat("[", 60)+strings.Repeat("]", 60)+"\nb: "+strings.Repeat("[", 60)+"*a"+strings.Repeat("]", 60), "nested more than 100 levels"),
		Entry("a vanishing quantity", "limits: {cpu: '1e-30000000'}", "the quantity at /limits/cpu has"),
		Entry("an alias of itself", "a: &a [*a]", "nested more than 100 levels"),
		Entry("a long text repeated by aliases", "a: &a "+strings.Repeat("x", 1<<16)+"\nb: ["+strings.Repeat("*a,", 200)+"]", "larger than 8 MiB"),
	)
})
