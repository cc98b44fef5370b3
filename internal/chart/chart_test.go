package chart_test

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// entry is named after its major version.
func entry(major uint64, replaces string, skips ...string) graph.Entry {
	return graph.Entry{Name: fmt.Sprint(major), Version: semver.Version{Major: major}, Replaces: replaces, Skips: skips}
}

func lay(from *graph.Entry, entries ...graph.Entry) *chart.Chart {
	pkg := graph.Package{Channels: []graph.Channel{{Name: "stable", Entries: entries}}}
	trip := chart.Trip{From: from}
	if from != nil {
		trip.Ahead, _ = pkg.Path("stable", *from)
		trip.Hops = trip.Ahead
	}
	return chart.New(pkg.Channels[0], trip)
}

var _ = Describe("a chart", func() {
	jumper := entry(4, "3")
	jumper.SkipRange = "<4.0.0"

	DescribeTable("orders and marks the entries", func(c *chart.Chart, expected ...string) {
		var rows []string
		for _, node := range c.Nodes {
			rows = append(rows, strings.TrimSpace(node.Name+strings.Repeat(">", node.Hop)+" "+strings.Join(node.Marks(), ", ")))
		}
		Expect(rows).To(Equal(expected))
	},
		Entry("by edges, not by version", lay(nil, entry(3, ""), entry(1, "3"), entry(2, "1")), "2 head", "1", "3"),
		Entry("with a skipped entry off the chain", lay(new(entry(1, "")), entry(1, ""), entry(2, "1"), entry(3, "1", "2")), "3> head", "2 skipped", "1 start"),
		Entry("with entries that OLM jumps over", lay(new(entry(2, "")), entry(1, ""), entry(2, "1"), entry(3, "2"), jumper, entry(5, "4")),
			"5>> head", "4>", "3 unreachable", "2 start", "1"),
		Entry("with a chain that breaks at a skipped entry", lay(nil, entry(1, ""), entry(2, "1"), entry(3, "2"), entry(4, "3", "3")), "4 head", "3 skipped", "2 stranded", "1 stranded"),
		Entry("with an entry off the chain, behind a skipped one", lay(nil, entry(1, ""), entry(2, "1"), entry(3, "", "2")), "3 head", "2 skipped", "1 unreachable, stranded"),
		Entry("from outside the channel", lay(new(entry(1, "")), entry(2, "1"), entry(3, "2")), "3>> head", "2>", "1 start, not in this channel"),
		Entry("from a higher version outside", lay(new(entry(9, "")), entry(2, "9"), entry(3, "2")), "3>> head", "2>", "9 start, not in this channel"),
		Entry("by version when there is no one head", lay(nil, entry(1, ""), entry(2, "")), "2", "1"),
		Entry("although the chain loops", lay(nil, entry(1, "2"), entry(2, "1"), entry(3, "2")), "3 head", "2", "1"),
	)

	It("has the edges that OLM would take of a skipRange", func() {
		Expect(lay(new(entry(1, "")), entry(1, ""), entry(3, "1"), jumper).Edges).To(ConsistOf(
			chart.Edge{From: "3", To: "4", Kind: chart.Replaces},
			chart.Edge{From: "1", To: "4", Kind: chart.SkipRange, OnPath: true},
			chart.Edge{From: "1", To: "3", Kind: chart.Replaces}))
	})

	It("tells an unknown path from an empty one", func() {
		Expect(lay(new(entry(1, "")), entry(1, "")).Path).To(And(BeEmpty(), Not(BeNil())))
		Expect(lay(new(entry(1, "")), entry(1, ""), entry(2, "")).Path).To(BeNil())
	})
})
