package graph_test

import (
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func within(text string) graph.Range {
	parsed, err := graph.ParseRange(text)
	Expect(err).NotTo(HaveOccurred())
	return parsed
}

var _ = Describe("Range", func() {
	DescribeTable("is spelled as the CRD takes it", func(typed, want string, pin bool) {
		Expect(within(typed).String()).To(Equal(want))
		Expect(within(typed).IsPin()).To(Equal(pin))
		Expect(within(typed).IsZero()).To(Equal(want == ""))
	},
		Entry(nil, " Latest ", "", false),
		Entry(nil, "1.2.3", "1.2.3", true),
		Entry(nil, "V1.2.3-rc.1", "1.2.3-rc.1", true),
		Entry(nil, "V 1.2.3", "1.2.3", true),
		Entry(nil, "= v1.2.3", "= v1.2.3", true),
		Entry(nil, "24.04.1-x.01a+007", "24.4.1-x.01a+007", true),
		Entry(nil, "1.2", "1.2", false),
		Entry(nil, "1.* || 3.*.*", "1.x || 3.x.x", false),
		Entry(nil, ">=1.2,\u00a0 <2", ">=1.2, <2", false),
		Entry(nil, "1.2\t-\t1.4", ">=1.2 <=1.4", false),
	)

	DescribeTable("is refused", func(typed, want string) {
		Expect(graph.ParseRange(typed)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "banana", "neither a version"),
		Entry(nil, "app.v1.2.3", "neither a version"),
		Entry(nil, "1.0.0-*", "neither a version"),
		Entry(nil, "1.x.xx", "neither a version"),
		Entry(nil, "1.x.2|3", "neither a version"),
		Entry(nil, "1.x ||", "neither a version"),
		Entry(nil, strings.Repeat("1.2.3 || ", 7)+"1.2.4", "at most 64 characters"),
	)

	DescribeTable("contains", func(typed, want string) {
		var contained []string
		for _, version := range strings.Fields("0.1.0 0.2.0 1.2.0 1.2.3-rc.1 1.2.3 1.2.3+7 1.3.0 2.0.0") {
			if within(typed).Contains(semver.MustParse(version)) {
				contained = append(contained, version)
			}
		}
		Expect(contained).To(Equal(strings.Fields(want)))
	},
		Entry("pre-releases too when open", "", "0.1.0 0.2.0 1.2.0 1.2.3-rc.1 1.2.3 1.2.3+7 1.3.0 2.0.0"),
		Entry("no pre-release unasked", "*", "0.1.0 0.2.0 1.2.0 1.2.3 1.2.3+7 1.3.0 2.0.0"),
		Entry("a pre-release when asked", ">=1.2.1-0, <1.3", "1.2.3-rc.1 1.2.3 1.2.3+7"),
		Entry("every build of a pin", "1.2.3+1", "1.2.3 1.2.3+7"),
		Entry("a minor's patches", "~1.2", "1.2.0 1.2.3 1.2.3+7"),
		Entry("one minor below 1", "^0.1", "0.1.0"),
		Entry("alternatives", "0.2.x || 2", "0.2.0 2.0.0"),
	)

	It("pins a version without its build", func() {
		Expect(graph.Exactly(semver.MustParse("1.2.3-rc.1+7"))).To(Equal(within("1.2.3-rc.1")))
	})
})
