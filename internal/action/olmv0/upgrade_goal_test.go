package olmv0

import (
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = Describe("The route of an upgrade", func() {
	at := func(version string) graph.Entry {
		return graph.Entry{Name: "v" + version, Version: semver.MustParse(version)}
	}
	chain := func(name string, versions ...string) graph.Channel {
		channel := graph.Channel{Name: name}
		for i, version := range versions {
			channel.Entries = append(channel.Entries, at(version))
			if i > 0 {
				channel.Entries[i].Replaces = "v" + versions[i-1]
			}
		}
		return channel
	}
	pkg := graph.Package{Name: "app", DefaultChannel: "stable", Channels: []graph.Channel{
		chain("stable", "1.0.0", "1.1.0", "1.1.0+1", "1.2.0", "2.0.0"), chain("fast", "2.0.0", "3.0.0"), chain("apart", "9.0.0"),
	}}
	route := func(from, channel, version string, steps int) (string, error) {
		selector, err := graph.ParseSelector(version)
		Expect(err).NotTo(HaveOccurred())
		hops, err := goal{channel: channel, switching: channel != "stable", version: selector, steps: steps}.hopsFrom(pkg, pkg, at(from))
		return strings.Join(graph.Versions(hops), " "), err
	}

	DescribeTable("goes", func(from, channel, version string, steps int, want string) {
		Expect(route(from, channel, version, steps)).To(Equal(want))
	},
		Entry("to the head", "1.1.0+1", "stable", "", 0, "1.2.0 2.0.0"),
		Entry("nowhere from the head", "2.0.0", "stable", "", 0, ""),
		Entry("to a version", "1.0.0", "stable", "1.1.0", 0, "1.1.0"),
		Entry("to a build of the installed version", "1.1.0", "stable", "1.1.0+1", 0, "1.1.0+1"),
		Entry("nowhere when the version is installed", "1.1.0", "stable", "1.1.0", 0, ""),
		Entry("nowhere when a build of it is", "1.1.0+1", "stable", "1.1.0", 0, ""),
		Entry("nowhere when it has left the catalog", "0.5.0", "stable", "0.5.0", 0, ""),
		Entry("to the last of a range", "1.0.0", "stable", "1.x", 0, "1.1.0 1.1.0+1 1.2.0"),
		Entry("some steps", "1.0.0", "stable", "2.0.0", 2, "1.1.0 1.1.0+1"),
		Entry("across channels when the Subscription names none", "1.2.0", "", "", 0, "2.0.0 3.0.0"),
	)

	It("may lead through two channels, which the refusal then shows", func() {
		refusal := explainNoPath(&graph.NoPathError{Channel: "fast", From: at("1.0.0"), To: at("3.0.0")}, pkg, "ns")
		Expect(refusal.Fixes).To(HaveExactElements(HaveField("Commands", []string{
			"kubectl operator upgrade app --channel stable --version 2.0.0 -n ns",
			"kubectl operator upgrade app --channel fast --version 3.0.0 -n ns",
		})))
	})

	DescribeTable("is refused", func(from, channel, version, want string) {
		Expect(route(from, channel, version, 0)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("to a detached channel", "2.0.0", "apart", "", "no upgrade path leads from 2.0.0 to 9.0.0"),
		Entry("to a detached channel, even to stay put", "2.0.0", "apart", "2.0.0", "no upgrade path leads from 2.0.0 to 9.0.0"),
		Entry("to another channel's version", "2.0.0", "stable", "3.0.0", "no upgrade path leads from 2.0.0 to 3.0.0"),
		Entry("downward", "2.0.0", "stable", "1.x", "does not downgrade"),
		Entry("from a version that has left the catalog", "0.5.0", "stable", "", "no upgrade path"),
		Entry("to an unknown version", "1.0.0", "stable", "7.0.0", `no version "7.0.0"`),
		Entry("in an unknown channel", "1.0.0", "gone", "1.0.0", `no channel "gone"`),
	)
})
