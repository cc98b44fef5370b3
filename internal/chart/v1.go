package chart

import (
	"cmp"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// ForV1 lays out some channels of a package as one, which is how OLM v1 reads them, or
// all if none is named. The head is what a first install gets, and a skipped entry is like any other.
func ForV1(pkg graph.Package, channels []string, trip Trip) *Chart {
	filter := graph.Filter{Channels: channels}
	merged := graph.Channel{Entries: pkg.Choices(filter, graph.Entry{})}
	chart := &Chart{Path: Stops(trip.Hops...)}
	// A bundle can have other edges in each channel.
	listings := map[string][]graph.Entry{}
	for _, channel := range pkg.Channels {
		if len(channels) == 0 || slices.Contains(channels, channel.Name) {
			chart.Channels = append(chart.Channels, channel.Name)
			for _, entry := range channel.Entries {
				listings[entry.Name] = append(listings[entry.Name], entry)
			}
		}
	}
	if len(chart.Channels) == 1 {
		chart.Channel = chart.Channels[0]
	}
	for i, entry := range merged.Entries {
		// A channel may start at a bundle that another one continues to.
		for _, listed := range listings[entry.Name] {
			merged.Entries[i].Replaces = cmp.Or(merged.Entries[i].Replaces, listed.Replaces)
		}
	}
	var head graph.Entry
	if len(merged.Entries) > 0 {
		head = merged.Entries[0]
		chart.Nodes = arrangeBelow(head, merged)
	}
	chart.start(trip)
	next := map[string]string{}
	for i, node := range chart.Nodes {
		chart.Nodes[i].Hop = 1 + indexOf(trip.Hops, node.Name)
		if choices := pkg.Choices(filter, node.Entry); len(choices) > 0 && choices[0].Name != node.Name {
			next[node.Name] = choices[0].Name
		}
	}
	chart.connect(next, func(n Node) []graph.Entry { return listings[n.Name] })
	var routes map[string][]graph.Entry
	if trip.From != nil {
		routes = pkg.Routes(filter, *trip.From)
	}
	for i := range chart.Nodes {
		node := &chart.Nodes[i]
		_, reached := routes[node.Name]
		node.Unreachable = trip.From != nil && !reached && node.Hop == 0 && node.Version.GT(trip.From.Version)
		node.Stranded = node.Version.LT(head.Version) && !leadsTo(head.Name, node.Name, next)
	}
	return chart
}
