package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func installedAt(version string) graph.Entry {
	if version == "" {
		return graph.Entry{}
	}
	return entry(version)
}

var _ = Describe("OLM v1's rules", func() {
	open, selfCertified := graph.Filter{}, graph.Filter{SelfCertified: true}
	straight := pkg(chain("s", "1.0.0", "1.1.0", "2.0.0"))
	forked := pkg(chain("s", "1.0.0", "1.1.0"), chain("fast", "1.0.0", "1.2.0", "2.0.0-rc.1"))

	DescribeTable("give the choices, best first", func(p graph.Package, filter graph.Filter, installed, want string) {
		Expect(graph.Versions(p.Choices(filter, installedAt(installed)))).To(Equal(strings.Fields(want)))
	},
		Entry("from all channels", forked, open, "", "2.0.0-rc.1 1.2.0 1.1.0 1.0.0"),
		Entry("from those named", forked, graph.Filter{Channels: []string{"s", "absent"}}, "", "1.1.0 1.0.0"),
		Entry("whatever the head is", pkg(chain("s", "2.0.0 barred", "1.0.0")), open, "", "2.0.0 1.0.0"),
		Entry("the deprecated last", pkg(chain("s", "1.0.0", "2.0.0 deprecated", "3.0.0 deprecated")), open, "", "1.0.0 3.0.0 2.0.0"),
		Entry("builds as numbers", pkg(chain("s", "1.0.0+10", "1.0.0", "1.0.0+9")), open, "", "1.0.0+10 1.0.0+9 1.0.0"),
		Entry("successors and the installed one", straight, open, "1.0.0", "1.1.0 1.0.0"),
		Entry("a skipped successor too", pkg(chain("s", "1.0.0", "1.1.0", "1.2.0 skips=1.1.0")), open, "1.0.0", "1.1.0 1.0.0"),
		Entry("no build without an edge", pkg(channel("s", "1.0.0+1", "1.0.0+2")), open, "1.0.0+1", "1.0.0+1"),
		Entry("by an edge of any channel", pkg(channel("s", "2.0.0"), chain("t", "1.0.0", "2.0.0")), open, "1.0.0", "2.0.0 1.0.0"),
		Entry("not by an edge of another channel", pkg(channel("s", "2.0.0"), chain("t", "1.0.0", "2.0.0")), graph.Filter{Channels: []string{"s"}}, "1.0.0", ""),
		Entry("all when self-certified", straight, selfCertified, "2.0.0", "2.0.0 1.1.0 1.0.0"),
	)

	DescribeTable("ascend", func(p graph.Package, versions, installed, want string) {
		Expect(graph.Versions(p.Ascent(graph.Filter{Range: within(versions)}, installedAt(installed)))).To(Equal(strings.Fields(want)))
	},
		Entry("hop by hop", straight, "", "1.0.0", "1.1.0 2.0.0"),
		Entry("to the end of the range", straight, "1.x", "1.0.0", "1.1.0"),
		Entry("not to a pin two hops away", straight, "2.0.0", "1.0.0", ""),
		Entry("by the higher branch", forked, "", "1.0.0", "1.2.0 2.0.0-rc.1"),
		Entry("not into a deprecated bundle", pkg(chain("s", "1.0.0", "1.1.0 deprecated", "2.0.0")), "", "1.0.0", ""),
		Entry("down only out of a deprecated bundle", pkg(chain("s", "3.0.0 deprecated", "2.0.0", "1.0.0")), "", "3.0.0", "2.0.0"),
	)

	DescribeTable("route", func(p graph.Package, filter graph.Filter, avoided string, want ...string) {
		var routes []string
		for _, route := range p.Routes(filter, entry("1.0.0"), "app.v"+avoided) {
			routes = append(routes, strings.Join(graph.Versions(route), " "))
		}
		Expect(routes).To(ConsistOf(append(want, "")))
	},
		Entry("hop by hop", straight, open, "", "1.1.0", "1.1.0 2.0.0"),
		Entry("straight when self-certified", straight, selfCertified, "", "1.1.0", "2.0.0"),
		Entry("not through an avoided bundle", straight, open, "1.1.0"),
		Entry("by the fewest hops", pkg(chain("s", "1.0.0", "1.1.0 deprecated", "2.0.0 range=<2.0.0")), open, "", "1.1.0", "2.0.0"),
		Entry("to the best build alone", pkg(chain("s", "1.0.0", "1.1.0+1", "1.1.0+2 skips=1.0.0")), open, "", "1.1.0+2"),
		Entry("through a build that no pin can hold", pkg(chain("s", "1.0.0", "1.1.0+1", "1.1.0+2"), chain("t", "1.1.0+1", "2.0.0")), open, "", "1.1.0+1 1.1.0+2"),
	)

	It("keep their invariants on random graphs", func() {
		random := rand.New(rand.NewPCG(3, 4))
		hops := 0
		for range 300 {
			c := randomChannel(random)
			for i := range c.Entries {
				e := &c.Entries[i]
				e.Version.Minor, e.Version.Build = e.Version.Minor/2, []string{fmt.Sprint(e.Version.Minor)}
				e.Deprecation = strings.Repeat("old", random.IntN(6)/5)
			}
			p, from := pkg(c), c.Entries[random.IntN(len(c.Entries))]
			routes := p.Routes(open, from)
			for name, route := range routes {
				at := from
				for _, hop := range route {
					Expect(p.Choices(graph.Filter{Range: graph.Exactly(hop.Version)}, at)[0]).To(Equal(hop), "a pin gives the hop")
					at, hops = hop, hops+1
				}
				Expect(at.Name).To(Equal(name))
				if len(route) > 0 {
					Expect(p.Ascent(graph.Filter{Range: graph.Exactly(at.Version)}, at)).To(BeEmpty(), "the last pin holds")
					Expect(p.Routes(open, from, name)).NotTo(HaveKey(name))
				}
			}
			if ascent := p.Ascent(open, from); len(ascent) > 0 {
				top := ascent[len(ascent)-1]
				Expect(p.Choices(open, top)[0]).To(Equal(top), "an ascent ends at rest")
			}

			shuffled := pkg(graph.Channel{Name: "s", Entries: slices.Clone(c.Entries)})
			slices.Reverse(shuffled.Channels[0].Entries)
			Expect(shuffled.Routes(open, from)).To(Equal(routes), "the order of entries does not matter")
		}
		Expect(hops).To(BeNumerically(">", 500))
	})
})
