package graph_test

import (
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// entry reads "VERSION [replaces=V] [skips=V,V] [range=R] [name=N] [barred] [deprecated]". In R, _ stands for a space.
func entry(text string) graph.Entry {
	words := strings.Fields(text)
	e := graph.Entry{Name: "app.v" + words[0], Version: semver.MustParse(words[0])}
	for _, word := range words[1:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "replaces":
			e.Replaces = "app.v" + value
		case "skips":
			for skipped := range strings.SplitSeq(value, ",") {
				e.Skips = append(e.Skips, "app.v"+skipped)
			}
		case "range":
			e.SkipRange = strings.ReplaceAll(value, "_", " ")
		case "name":
			e.Name = value
		case "barred":
			e.Barred = true
		case "deprecated":
			e.Deprecation = "old"
		default:
			panic(word)
		}
	}
	return e
}

func channel(name string, entries ...string) graph.Channel {
	c := graph.Channel{Name: name}
	for _, text := range entries {
		c.Entries = append(c.Entries, entry(text))
	}
	return c
}

// chain is a channel in which each version replaces the one before.
func chain(name string, versions ...string) graph.Channel {
	c := channel(name, versions...)
	for i := 1; i < len(c.Entries); i++ {
		c.Entries[i].Replaces = c.Entries[i-1].Name
	}
	return c
}

func pkg(channels ...graph.Channel) graph.Package {
	return graph.Package{Name: "app", DefaultChannel: channels[0].Name, Channels: channels}
}

func selector(text string) graph.Selector {
	parsed, err := graph.ParseSelector(text)
	Expect(err).NotTo(HaveOccurred())
	return parsed
}

var _ = Describe("Candidates", func() {
	DescribeTable("come in OLM's order", func(c graph.Channel, want string) {
		candidates, err := c.Candidates()
		Expect(err).NotTo(HaveOccurred())
		Expect(graph.Versions(candidates)).To(Equal(strings.Fields(want)))
	},
		Entry("from the head down", chain("s", "1.0.0", "1.1.0", "2.0.0"), "2.0.0 1.1.0 1.0.0"),
		Entry("whatever semver says", chain("s", "2.0.0", "1.0.0"), "1.0.0 2.0.0"),
		Entry("without skipped entries", channel("s", "1.0.0", "1.1.0 replaces=1.0.0", "1.2.0 replaces=1.1.0 skips=1.1.0"), "1.2.0 1.0.0"),
		Entry("without barred entries", chain("s", "1.0.0", "2.0.0 barred"), "1.0.0"),
		Entry("in a channel held together by skips", channel("s", "1.0.0", "1.1.0", "2.0.0 skips=1.0.0,1.1.0"), "2.0.0"),
		Entry("when replaces leaves the channel", channel("s", "2.0.0 replaces=1.0.0"), "2.0.0"),
	)

	DescribeTable("are refused in a broken channel", func(c graph.Channel, reason string) {
		_, err := c.Candidates()
		Expect(err).To(BeAssignableToTypeOf(&graph.BrokenChannelError{}))
		Expect(err).To(MatchError(ContainSubstring(reason)))
	},
		Entry("empty", channel("s"), "no head"),
		Entry("attached by skipRange alone", channel("s", "1.0.0", "2.0.0 range=<2.0.0"), "several heads: app.v1.0.0, app.v2.0.0"),
		Entry("a ring", channel("s", "1.0.0 replaces=2.0.0", "2.0.0 replaces=1.0.0"), "no head"),
		Entry("a loop below the head", channel("s", "1.0.0 replaces=2.0.0", "2.0.0 replaces=1.0.0", "3.0.0 replaces=2.0.0"), "loops"),
	)
})

var _ = Describe("Path", func() {
	DescribeTable("follows OLM", func(p graph.Package, channel, from, want string) {
		path, err := p.Path(channel, entry(from))
		Expect(err).NotTo(HaveOccurred())
		Expect(graph.Versions(path)).To(Equal(strings.Fields(want)))
	},
		Entry("hop by hop", pkg(chain("s", "1.0.0", "1.1.0", "2.0.0")), "s", "1.0.0", "1.1.0 2.0.0"),
		Entry("nowhere from the head", pkg(chain("s", "1.0.0", "1.1.0")), "s", "1.1.0", ""),
		Entry("by the skipRange nearest the head", pkg(chain("s", "1.0.0", "1.1.0", "2.0.0 range=>=1.0.0_<2.0.0", "3.0.0")), "s", "1.0.0", "2.0.0 3.0.0"),
		Entry("out of a skipped entry", pkg(channel("s", "1.0.0", "1.1.0 replaces=1.0.0", "1.2.0 replaces=1.0.0 skips=1.1.0")), "s", "1.1.0", "1.2.0"),
		Entry("not into a skipped entry", pkg(channel("s", "1.0.0", "1.1.0 replaces=1.0.0", "1.2.0 replaces=1.1.0 skips=1.1.0")), "s", "1.0.0", ""),
		Entry("from outside the channel", pkg(channel("s", "2.0.0 range=<2.0.0")), "s", "0.1.0", "2.0.0"),
		Entry("past a skipRange that does not parse", pkg(chain("s", "1.0.0", "1.1.0", "2.0.0 range=<v2")), "s", "1.0.0", "1.1.0 2.0.0"),
		Entry("past a skipRange with an empty alternative", pkg(chain("s", "1.0.0", "1.1.0", "2.0.0 range=<1.0.0_||_||_>3.0.0")), "s", "1.0.0", "1.1.0 2.0.0"),
		Entry("nowhere from a head whose skipRange covers it", pkg(chain("s", "1.0.0 range=<3.0.0", "2.0.0 range=<=2.0.0")), "s", "2.0.0", ""),
		Entry("once round a circle of skipRanges", pkg(chain("s", "1.0.0 range=>1.0.0", "2.0.0")), "s", "1.0.0", "2.0.0"),
		Entry("across channels when none is named", pkg(chain("s", "1.0.0", "1.1.0"), chain("b", "1.1.0", "3.0.0"), chain("a", "1.1.0", "2.0.0")), "", "1.0.0", "1.1.0 2.0.0"),
	)

	It("goes round a barred bundle, and leaves the original package alone", func() {
		p := pkg(chain("s", "1.0.0", "1.1.0", "2.0.0 range=<2.0.0"))
		Expect(p.Barring("app.v2.0.0").Path("s", entry("1.0.0"))).To(HaveExactElements(HaveField("Name", "app.v1.1.0")))
		Expect(p.Path("s", entry("1.0.0"))).To(HaveExactElements(HaveField("Name", "app.v2.0.0")))
	})

	DescribeTable("explains why it misses a target", func(from, to, message string) {
		p := pkg(chain("s", "1.0.0", "1.1.0", "2.0.0 range=<2.0.0"))
		_, err := p.PathTo("s", entry(from), entry(to))
		Expect(err).To(MatchError(message))
	},
		Entry("a jump", "1.0.0", "1.1.0", "OLM would jump over 1.1.0, from 1.0.0 straight to 2.0.0"),
		Entry("a downgrade", "2.0.0", "1.1.0", "1.1.0 is older than 2.0.0, and OLM does not downgrade"),
		Entry("no edge", "2.0.0", "3.0.0", `no upgrade path leads from 2.0.0 to 3.0.0 in channel "s"`),
	)
})

var _ = Describe("Select", func() {
	app := pkg(
		channel("stable", "1.0.0 name=app-operator.9.9.9", "1.1.0 skips=0.1.0", "1.2.0 replaces=1.1.0 skips=1.1.5", "1.1.5"),
		chain("fast", "1.2.0", "2.0.0-rc.1", "2.0.0", "3.0.0"),
		chain("next", "2.0.0"),
		chain("builds", "4.0.0", "4.0.0+1", "4.1.0+1", "4.1.0+2"),
	)
	app.Channels[0].Entries[1].Replaces = "app-operator.9.9.9"

	DescribeTable("finds the bundle", func(channel, typed, wantChannel, wantName string) {
		gotChannel, got, err := app.Select(channel, selector(typed))
		Expect(err).NotTo(HaveOccurred())
		Expect([]string{gotChannel.Name, got.Name}).To(Equal([]string{wantChannel, wantName}))
	},
		Entry("the default channel's head", "", "", "stable", "app.v1.2.0"),
		Entry("latest", "fast", "Latest", "fast", "app.v3.0.0"),
		Entry("by version, whatever its name", "", "1.0.0", "stable", "app-operator.9.9.9"),
		Entry("with a leading v and spaces", "", " V1.1.0 ", "stable", "app.v1.1.0"),
		Entry("by name", "", "app-operator.9.9.9", "stable", "app-operator.9.9.9"),
		Entry("in the default channel among several", "", "1.2.0", "stable", "app.v1.2.0"),
		Entry("in the only channel that has it", "", "3.0.0", "fast", "app.v3.0.0"),
		Entry("a skipped one that is asked for", "", "1.1.5", "stable", "app.v1.1.5"),
		Entry("the highest of a range that is not skipped", "", "1.1", "stable", "app.v1.1.0"),
		Entry("no pre-release for a plain range", "fast", "<2.0.0", "fast", "app.v1.2.0"),
		Entry("the plain version among its builds", "builds", "4.0.0", "builds", "app.v4.0.0"),
		Entry("one build", "builds", "v4.1.0+1", "builds", "app.v4.1.0+1"),
	)

	DescribeTable("lists the choices", func(channel, typed string, want error) {
		_, _, err := app.Select(channel, selector(typed))
		Expect(err).To(Equal(want))
	},
		Entry("of channels", "stabel", "", &graph.NotFoundError{
			Package: "app", Subject: graph.SubjectChannel, Wanted: "stabel", Choices: []string{"builds", "fast", "next", "stable"},
		}),
		Entry("of versions", "fast", "1.0.0", &graph.NotFoundError{
			Package: "app", Channel: "fast", Subject: graph.SubjectVersion, Wanted: "1.0.0", Choices: []string{"3.0.0", "2.0.0", "2.0.0-rc.1", "1.2.0"},
		}),
		Entry("of channels that have a version", "", "2.0.0", &graph.AmbiguousError{
			Package: "app", Subject: graph.SubjectChannel, Wanted: "2.0.0", Choices: []string{"fast", "next"},
		}),
		Entry("of builds", "", "4.1.0", &graph.AmbiguousError{
			Package: "app", Subject: graph.SubjectVersion, Wanted: "4.1.0", Choices: []string{"4.1.0+1 (app.v4.1.0+1)", "4.1.0+2 (app.v4.1.0+2)"},
		}),
	)

	It("refuses an entry that skips itself, as OLM does", func() {
		_, _, err := pkg(chain("s", "1.0.0 skips=1.0.0", "2.0.0")).Select("", selector("1.0.0"))
		Expect(err).To(MatchError(ContainSubstring("app.v1.0.0 replaces or skips itself")))
	})

	DescribeTable("rejects what is no version", func(typed string) {
		_, err := graph.ParseSelector(typed)
		Expect(err).To(MatchError(ContainSubstring("neither a version")))
	}, Entry(nil, "banana"), Entry(nil, "v"), Entry(nil, "1.2.3.4"), Entry(nil, ">="))
})
