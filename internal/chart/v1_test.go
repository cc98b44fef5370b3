package chart_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = Describe("a chart for OLM v1", func() {
	deprecated := entry(6, "4")
	deprecated.Deprecation = "Loses data."
	pkg := graph.Package{Channels: []graph.Channel{
		{Name: "fast", Entries: []graph.Entry{entry(4, "2"), deprecated}},
		{Name: "odd", Entries: []graph.Entry{entry(3, "")}},
		{Name: "stable", Entries: []graph.Entry{entry(1, ""), entry(2, "1"), entry(4, "", "1")}},
	}}
	layV1 := func(from graph.Entry, channels ...string) *chart.Chart {
		c := chart.ForV1(pkg, channels, chart.Trip{From: &from, Hops: pkg.Ascent(graph.Filter{Channels: channels}, from)})
		c.Package = "app"
		return c
	}

	DescribeTable("orders and marks the entries", func(c *chart.Chart, expected ...string) {
		rows := []string{c.Title()}
		for _, node := range c.Nodes {
			rows = append(rows, strings.TrimSpace(node.Name+strings.Repeat(">", node.Hop)+" "+strings.Join(node.Marks(), ", ")))
		}
		Expect(rows).To(Equal(expected))
	},
		Entry("of all channels as one", layV1(entry(1, "")), "app, all channels", "4> head", "6 deprecated", "3 unreachable, stranded", "2", "1 start"),
		Entry("of one channel", layV1(entry(1, ""), "stable"), "app, channel stable", "4> head", "2 stranded", "1 start"),
		Entry("from outside it", layV1(entry(2, ""), "fast"), "app, channel fast", "4> head", "6 deprecated", "2 start, not in this channel"),
	)

	It("draws one chain through a channel that starts where another ends", func() {
		joined := graph.Package{Channels: []graph.Channel{
			{Name: "fast", Entries: []graph.Entry{entry(2, ""), entry(3, "2")}},
			{Name: "stable", Entries: []graph.Entry{entry(1, ""), entry(2, "1")}},
		}}
		Expect(chart.ForV1(joined, nil, chart.Trip{}).Nodes).To(And(HaveLen(3), HaveEach(HaveField("OnChain", true))))
	})

	It("has a bundle's edges from each channel", func() {
		Expect(layV1(entry(1, "")).Edges).To(ContainElements(
			chart.Edge{From: "2", To: "4", Kind: chart.Replaces},
			chart.Edge{From: "1", To: "4", Kind: chart.Skips, OnPath: true}))
	})
})
