package ui_test

import (
	"errors"
	"io"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

var _ = Describe("Output", func() {
	type row struct {
		Name string `json:"name"`
	}
	var out, errOut strings.Builder
	var screen *ui.UI
	BeforeEach(func() {
		out.Reset()
		errOut.Reset()
		screen = ui.New(strings.NewReader(""), &out, &errOut)
	})
	list := func(format string, rows ...row) {
		var output ui.Output
		Expect(output.Format.Set(format)).To(Succeed())
		name := func(r row) string { return r.Name }
		Expect(ui.List(screen, output, ui.Listing[row]{Items: rows, Name: name, Namespace: "ns", Columns: []ui.Column[row]{
			{Header: "NAME", Cell: name}, {Header: "AGAIN", Cell: name, Wide: true},
		}})).To(Succeed())
	}

	DescribeTable("lets no control character through", func(format, want string) {
		list(format, row{"a\x1b[2J\u009b\u202e\tb"})
		Expect(out.String()).To(Equal(want))
	},
		Entry("in a table", "", "NAME\na\ufffd[2J\ufffd\ufffd b\n"),
		Entry("in names", "name", "a\ufffd[2J\ufffd\ufffd b\n"),
		Entry("in JSON", "JSON", "{\n    \"items\": [\n        {\n            \"name\": \"a\\u001b[2J\\u009b\\u202e\\tb\"\n        }\n    ]\n}\n"),
		Entry("in YAML", "yaml", "items:\n- name: \"a\\e[2J\\x9B\\u202e\\tb\"\n"),
		Entry("in a JSONPath", "jsonpath={.items[*].name}", "a\ufffd[2J\ufffd\ufffd\tb"),
		Entry("in a template", "go-template={{range .items}}{{.name}}{{end}}", "a\ufffd[2J\ufffd\ufffd\tb"),
	)

	It("makes a valid document of nothing, and keeps the notice off stdout", func() {
		list("wide")
		list("yaml")
		Expect(out.String()).To(Equal("items: []\n"))
		Expect(errOut.String()).To(Equal("No resources found in ns namespace.\n"))
	})

	It("explains an error from the inside out, for the chosen cluster", func() {
		screen.ClusterFlags = func() []string { return []string{"--context", "my prod"} }
		failure := &check.Failure{Cause: errors.New("stuck"), Findings: []check.Finding{
			{Code: "pod", Severity: check.Error, Summary: "no image", Evidence: []string{"one\ntwo"}},
		}}
		screen.Error(advice.On(failure).Try("Look.", advice.Kubectl("get", "pods")))
		Expect(errOut.String()).To(Equal("error: stuck\nerror[pod]: no image\n    one\n    two\nhint: Look.\n    kubectl get pods --context 'my prod'\n"))
	})
})

var _ = It("A result that cannot be written is an error", func() {
	reader, closed := io.Pipe()
	Expect(reader.Close()).To(Succeed())
	screen := ui.New(nil, closed, io.Discard)
	screen.Noticef("only a notice")
	Expect(screen.Err()).To(Succeed())
	screen.Result("a line")
	Expect(screen.Err()).To(MatchError(io.ErrClosedPipe))
})
