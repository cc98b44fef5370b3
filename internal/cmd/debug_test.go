package cmd_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubectl-operator/kubectl-operator/internal/cmd"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

var _ = Describe("debug without a cluster", func() {
	const sample = "../diagnose/testdata/snapshot-v1.json"
	var out, errOut strings.Builder
	debug := func(stdin []byte, args ...string) error {
		out.Reset()
		errOut.Reset()
		root := cmd.NewRoot(ui.New(strings.NewReader(""), &out, &errOut))
		root.SetIn(bytes.NewReader(stdin))
		root.SetArgs(append([]string{"debug", "--kubeconfig", "absent"}, args...))
		return root.Execute()
	}

	It("prints the chain, the cause with its consequences, and the verdict", func() {
		Expect(debug(nil, "--from", sample)).To(MatchError(cmd.ErrFaultFound))
		Expect(out.String()).To(MatchRegexp(`(?s)✓ CatalogSource.*✗ CSV.*\nerror\[csv-orphaned\].*\n  --> ClusterServiceVersion .*\n  so\[resolution-failed\].*\n  hint: .*\n1 error \(1 operator`))
	})

	It("gives a finding every key in JSON", func() {
		Expect(debug(nil, "--from", sample, "-o", "json")).To(MatchError(cmd.ErrFaultFound))
		var document struct{ Findings []map[string]json.RawMessage }
		Expect(json.Unmarshal([]byte(out.String()), &document)).To(Succeed())
		Expect(slices.Collect(maps.Keys(document.Findings[0]))).To(ConsistOf("code", "severity", "object", "summary", "evidence", "fix", "consequences"))

		Expect(debug([]byte(`{"format":"kubectl-operator-snapshot","version":1,"taken":"2026-06-01T12:00:00Z"}`), "--from", "-", "-o", "json")).To(Succeed())
		Expect(out.String()).To(MatchJSON(`{"findings": [], "operators": []}`))
	})

	DescribeTable("opens a snapshot that was saved again with CRLF", func(as encoding.Encoding) {
		text, err := os.ReadFile(sample)
		Expect(err).NotTo(HaveOccurred())
		text, err = as.NewEncoder().Bytes(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")))
		Expect(err).NotTo(HaveOccurred())
		Expect(debug(text, "--from", "-", "-o", "name")).To(MatchError(cmd.ErrFaultFound))
		Expect(out.String()).To(Equal("csv-orphaned\n"))
	},
		Entry("and a byte order mark", unicode.UTF8BOM),
		Entry("as UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	)

	DescribeTable("names what is wrong with its input", func(line, cause string) {
		Expect(debug(nil, strings.Fields(line)...)).To(MatchError(ContainSubstring(cause)))
		Expect(out.String()).To(BeEmpty())
	},
		Entry(nil, "--from absent.json", "absent.json"),
		Entry(nil, "--from debug.go", "not a snapshot"),
		Entry(nil, "--from "+sample+" nothing", `"nothing" is not in the snapshot`),
		Entry(nil, "--from "+sample+" -n other", "holds only namespace"),
		Entry(nil, "--from "+sample+" --fix", "cannot be combined"),
		Entry(nil, "--from "+sample+" --save other.json", "cannot be combined"),
		Entry(nil, "--from=", "needs the name of a file"),
		Entry(nil, "--yes", "go with --fix"),
	)
})
