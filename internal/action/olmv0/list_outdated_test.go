package olmv0

import (
	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = Describe("an operator's outlook", func() {
	chain := func(name string, versions ...string) graph.Channel {
		channel, previous := graph.Channel{Name: name}, ""
		for _, version := range versions {
			channel.Entries, previous = append(channel.Entries, graph.Entry{Name: version, Version: semver.MustParse(version), Replaces: previous}), version
		}
		return channel
	}

	DescribeTable("from 1.0.0 in channel stable", func(newest string, hops int, beyond *Release, channels ...graph.Channel) {
		outlook := Outlook{Installed: Installed{Channel: "stable"}}
		Expect(outlook.chart(graph.Package{Channels: channels}, chain("", "1.0.0").Entries[0])).To(Succeed())
		Expect(outlook).To(And(HaveField("Newest", newest), HaveField("Path", HaveLen(hops)), HaveField("Beyond", Equal(beyond))))
	},
		Entry("at the head", "1.0.0", 0, nil, chain("stable", "1.0.0")),
		Entry("behind the head", "3.0.0", 2, nil, chain("stable", "1.0.0", "2.0.0", "3.0.0"), chain("old", "2.5.0")),
		Entry("on a path that goes down", "2.0.0", 2, nil, chain("stable", "1.0.0", "9.0.0", "2.0.0")),
		Entry("cut off from the head", "1.0.0", 0, &Release{"3.0.0", "stable", false}, chain("stable", "2.0.0", "3.0.0")),
		Entry("with a detached channel", "2.0.0", 1, &Release{"3.0.0", "next", false}, chain("stable", "1.0.0", "2.0.0"), chain("next", "3.0.0")),
		Entry("with a channel that leads on", "1.0.0", 0, &Release{"3.0.0", "next", true},
			chain("stable", "1.0.0"), chain("detached", "3.0.0"), chain("next", "1.0.0", "3.0.0")),
	)
})
