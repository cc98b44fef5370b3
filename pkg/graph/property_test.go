package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// randomChannel is a chain with skips, skipRanges and barred entries, whose versions need not ascend.
func randomChannel(random *rand.Rand) graph.Channel {
	var versions []string
	for _, minor := range random.Perm(2 + random.IntN(12)) {
		versions = append(versions, fmt.Sprintf("1.%d.0", minor))
	}
	c := chain("s", versions...)
	for i := 1; i < len(c.Entries); i++ {
		switch e := &c.Entries[i]; random.IntN(6) {
		case 0:
			e.Skips = []string{c.Entries[random.IntN(i)].Name}
		case 1:
			e.SkipRange = fmt.Sprintf(">=1.%d.0 <=%s", random.IntN(len(versions)), e.Version)
		case 2:
			e.Barred = random.IntN(3) == 0
		}
	}
	return c
}

var _ = It("keeps its invariants on random graphs", func() {
	random := rand.New(rand.NewPCG(1, 2))
	hops := 0
	for range 500 {
		c := randomChannel(random)
		from := c.Entries[random.IntN(len(c.Entries))]
		path, err := pkg(c).Path("s", from)
		Expect(err).NotTo(HaveOccurred())
		candidates, _ := c.Candidates()

		previous := from
		for i, hop := range path {
			Expect(hop.Follows(previous)).To(BeTrue())
			position := slices.IndexFunc(candidates, func(e graph.Entry) bool { return e.Name == hop.Name })
			Expect(position).To(BeNumerically(">=", 0), "a hop is a candidate")
			Expect(slices.ContainsFunc(candidates[:position], func(e graph.Entry) bool { return e.Follows(previous) })).To(BeFalse(), "no better candidate follows")
			Expect(pkg(c).PathTo("s", from, hop)).To(Equal(path[:i+1]), "no bundle repeats")
			previous, hops = hop, hops+1
		}

		random.Shuffle(len(c.Entries), func(i, j int) { c.Entries[i], c.Entries[j] = c.Entries[j], c.Entries[i] })
		Expect(pkg(c).Path("s", from)).To(Equal(path), "the order of entries does not matter")
	}
	Expect(hops).To(BeNumerically(">", 500))
})
