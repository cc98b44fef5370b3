package catalog

import (
	"io"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

type endless struct{}

func (endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = 'x'
	}
	return len(buffer), nil
}

func nestedConstraint(levels int) string {
	return `{"type":"olm.constraint","value":` + strings.Repeat(`{"not":{"constraints":[`, levels) + `{"label":"x"}` + strings.Repeat(`]}}`, levels) + `}`
}

var _ = Describe("a catalog beyond the limits", func() {
	crowded := strings.Repeat(servedLines[0]+"\n", mostParts+1)

	DescribeTable("is refused as a stream", func(stream io.Reader, why string) {
		Expect(buildPack(stream, cache{})).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry("with a document that never ends", endless{}, "a document is larger than 64 MiB"),
		Entry("with one nested without end", strings.NewReader(`{"a":`+strings.Repeat("[", 100_000)), "exceeded max depth"),
		Entry("with too many for one package", strings.NewReader(crowded), `package "app" has more than 10000 documents`),
	)

	DescribeTable("has a fault as a file", func(text, why string) {
		Expect(assemble(Ref{}, []*blobFile{decodeFile("file", []byte(text))}).Faults).To(ContainElement(HaveField("Problem", ContainSubstring(why))))
	},
		Entry("with JSON nested without end", `{"a":`+strings.Repeat("[", 100_000), "exceeded max depth"),
		Entry("with YAML nested without end", "a: "+strings.Repeat("[", 100_000), "exceeded max depth"),
		Entry("with aliases that multiply", "a: &a [x,x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b]\n"+
			"d: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c]\ne: [*d,*d,*d,*d,*d,*d,*d,*d,*d]\n", "excessive aliasing"),
		Entry("with a deep constraint", bundleLine("app", "1.0.0", nestedConstraint(34)), "nested more than 100 levels"),
		Entry("with too many properties", bundleLine("app", "1.0.0", strings.Repeat("{},", mostParts)+"{}"), "more than 10000 properties"),
		Entry("with too many documents for one package", crowded, "more than 10000 documents"),
	)

	It("starts only past them", func() {
		Expect(decodeFile("file", []byte(bundleLine("app", "1.0.0", nestedConstraint(33)))).faults).To(BeEmpty())
		Expect(io.ReadAll(newBudget("it", 1<<20).limit(io.LimitReader(endless{}, 1<<20)))).To(HaveLen(1 << 20))
		_, err := io.ReadAll(newBudget("it", 1<<20).limit(endless{}))
		Expect(err).To(MatchError("it is larger than 1 MiB"))
	})
})
