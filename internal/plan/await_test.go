package plan

import (
	"time"

	. "github.com/onsi/ginkgo/v2/dsl/core"
	. "github.com/onsi/ginkgo/v2/dsl/table"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
)

var _ = Describe("A wait", func() {
	var (
		done    = Progress{Done: true, Lasting: 2 * time.Second}
		busy    = Progress{}
		failing = Progress{Faults: []diagnose.Finding{{Patience: 20 * time.Second}}}
		held    = Progress{Faults: []diagnose.Finding{{}}}
	)
	type look struct {
		second   int
		progress Progress
	}

	DescribeTable("is judged by how long each state has lasted", func(want verdict, secondsToNextLook int, looks ...look) {
		var clock waitClock
		got, after := undecided, time.Duration(0)
		for _, each := range looks {
			Expect(got).To(Equal(undecided))
			got, after = clock.judge(each.progress, time.Unix(int64(each.second), 0))
		}
		Expect(got).To(Equal(want))
		Expect(after).To(Equal(time.Duration(secondsToNextLook) * time.Second))
	},
		Entry("a lasting success", succeeded, 0, look{0, done}, look{2, done}),
		Entry("a success that flickers", undecided, 1, look{0, done}, look{1, busy}, look{2, done}, look{3, done}),
		Entry("a young fault", undecided, 15, look{0, failing}, look{5, failing}),
		Entry("a lasting fault", hopeless, 0, look{0, failing}, look{20, failing}),
		Entry("a fault that flickers", hopeless, 0, look{0, failing}, look{18, busy}, look{21, failing}),
		Entry("a fault that had cleared", undecided, 20, look{0, failing}, look{5, busy}, look{60, failing}),
		Entry("a fault that may clear at any time", undecided, 0, look{0, held}, look{9999, held}),
	)
})
