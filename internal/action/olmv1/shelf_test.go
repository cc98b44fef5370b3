package olmv1

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func at(version string) graph.Entry {
	if version == "" {
		return graph.Entry{}
	}
	return graph.Entry{Name: "app.v" + version, Version: semver.MustParse(version)}
}

// chain is a catalog whose versions each replace the one before. A trailing ! deprecates one.
func chain(name string, priority int32, versions ...string) offer {
	channel := graph.Channel{Name: "stable"}
	for i, text := range versions {
		version, deprecated := strings.CutSuffix(text, "!")
		entry := at(version)
		if i > 0 {
			entry.Replaces = channel.Entries[i-1].Name
		}
		if deprecated {
			entry.Deprecation = "old"
		}
		channel.Entries = append(channel.Entries, entry)
	}
	pkg := &catalog.Package{Package: graph.Package{Name: "app", Channels: []graph.Channel{channel}}}
	return offer{Package: pkg, source: &catalog.Catalog{Ref: catalog.Ref{Name: name}, Packages: map[string]*catalog.Package{"app": pkg}}, priority: priority}
}

func without(offered offer, entry int) offer {
	offered.Channels[0].Entries = slices.Delete(offered.Channels[0].Entries, entry, entry+1)
	return offered
}

// forked makes every later version replace the first.
func forked(offered offer) offer {
	entries := offered.Channels[0].Entries
	for i := 1; i < len(entries); i++ {
		entries[i].Replaces = entries[0].Name
	}
	return offered
}

var _ = DescribeTable("The way to a version", func(installed, within, want string, offers ...offer) {
	parsed, err := graph.ParseRange(within)
	Expect(err).NotTo(HaveOccurred())
	way, err := shelf{pkg: "app", offers: offers}.way(graph.Filter{Range: parsed}, at(installed))
	if err != nil {
		Expect(err).To(MatchError(HavePrefix(want)))
		return
	}
	var stops []string
	for _, each := range way {
		stops = append(stops, each.offer.source.String()+"/"+each.Version.String())
	}
	Expect(strings.Join(stops, " ")).To(Equal(want))
},
	Entry("follows priority, not versions", "", "", "high/1.0.0", chain("low", 0, "2.0.0"), chain("high", 1, "1.0.0")),
	Entry("puts deprecation before priority", "", "", "low/1.0.0", chain("low", 0, "1.0.0"), chain("high", 1, "2.0.0!")),
	Entry("ends in a tie, even for one bundle", "", "", "several catalogs of priority 0", chain("a", 0, "1.0.0"), chain("b", 0, "1.0.0")),
	Entry("has no tie where one catalog alone matches", "", "2.x", "b/2.0.0", chain("a", 0, "1.0.0"), chain("b", 0, "2.0.0")),
	Entry("passes through versions outside the range", "1.0.0", "3.x", "a/2.0.0 a/3.0.0", chain("a", 0, "1.0.0", "2.0.0", "3.0.0", "4.0.0")),
	Entry("passes through a deprecated version", "1.0.0", "", "a/2.0.0 a/3.0.0", chain("a", 0, "1.0.0", "2.0.0!", "3.0.0")),
	Entry("does not end at one", "1.0.0", "", "a/1.0.0", chain("a", 0, "1.0.0", "2.0.0!")),
	Entry("takes each hop from the catalog that OLM would", "1.0.0", "3.0.0", "high/2.0.0 low/3.0.0", chain("low", 0, "1.0.0", "2.0.0", "3.0.0"), chain("high", 1, "1.0.0", "2.0.0")),
	Entry("meets a tie on the way", "1.0.0", "3.0.0", "several catalogs", chain("a", 0, "1.0.0", "2.0.0", "3.0.0"), chain("b", 0, "1.0.0", "2.0.0")),
	Entry("does not end where another catalog leads on", "1.0.0", "", "after 2.0.0, OLM v1 would take app.v3.0.0", chain("low", 0, "1.0.0", "2.0.0"), without(chain("high", 1, "2.0.0", "3.0.0"), 0)),
	Entry("needs an edge", "0.9.0", "2.0.0", "no upgrade path leads from 0.9.0 to 2.0.0", chain("a", 0, "1.0.0", "2.0.0")),
	Entry("does not go down", "2.0.0", "1.x", "1.0.0 is older", chain("a", 0, "1.0.0", "2.0.0")),
	Entry("needs the version", "1.0.0", "^7", `package "app" has no version "^7"`, chain("a", 0, "1.0.0")),
)

var _ = It("A route ends where OLM stays once the range is restored", func() {
	random, routed := rand.New(rand.NewPCG(6, 1)), 0
	versions := []string{"1.0.0", "1.1.0", "1.2.0", "2.0.0", "2.1.0", "3.0.0"}
	for range 500 {
		offered := chain("a", 0, versions...)
		for i, entries := 1, offered.Channels[0].Entries; i < len(entries); i++ {
			entries[i].Replaces = entries[random.IntN(i)].Name
			entries[i].Deprecation = []string{"", "", "", "old"}[random.IntN(4)]
		}
		within, _ := graph.ParseRange([]string{"", "1.x", "<3", ">=2"}[random.IntN(4)])
		s, filter := shelf{pkg: "app", offers: []offer{offered}}, graph.Filter{Range: within}
		hops, target, err := s.route(filter, at(versions[random.IntN(3)]))
		if err != nil {
			continue
		}
		routed += min(len(hops), 1)
		Expect(s.resolve(filter, target.Entry)).To(HaveField("Entry.Name", target.Name))
		Expect(len(hops) == 0 || slices.IndexFunc(hops, func(r release) bool { return r.Name == target.Name }) == len(hops)-1).To(BeTrue())
	}
	Expect(routed).To(BeNumerically(">", 100))
})
