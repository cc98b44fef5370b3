// Package chart lays a channel out for people: its entries in order, what is
// special about each, and the way that OLM takes through them. It is pure.
package chart

import (
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Chart is one channel, ready to be drawn. It is also the JSON document of the graph command.
type Chart struct {
	Package string `json:"package"`
	Catalog string `json:"catalog"`
	Channel string `json:"channel"`
	// Channels are those that OLM v1 reads as one. If there are several, Channel is empty.
	Channels []string `json:"channels,omitempty"`
	// OtherChannels names the package's other channels.
	OtherChannels []string `json:"otherChannels"`
	// From is where Path starts, or nil.
	From *Stop `json:"from,omitempty"`
	// Path holds the hops after From. It is nil, rather than empty, when they cannot be known.
	Path []Stop `json:"path"`
	// Nodes has the head first.
	Nodes []Node `json:"entries"`
	Edges []Edge `json:"edges"`
}

// Title names the package and what is drawn of it.
func (c *Chart) Title() string {
	switch {
	case len(c.Channels) < 2:
		return c.Package + ", channel " + c.Channel
	case len(c.OtherChannels) == 0:
		return c.Package + ", all channels"
	default:
		return c.Package + ", channels " + strings.Join(c.Channels, " and ")
	}
}

// Stop is a bundle on a path.
type Stop struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Stops returns each entry's name and version, and is never nil.
func Stops(entries ...graph.Entry) []Stop {
	stops := make([]Stop, len(entries))
	for i, entry := range entries {
		stops[i] = Stop{Name: entry.Name, Version: entry.Version.String()}
	}
	return stops
}

// Node is an entry with its marks.
type Node struct {
	graph.Entry
	Head      bool `json:"head,omitempty"`
	Installed bool `json:"installed,omitempty"`
	Skipped   bool `json:"skipped,omitempty"`
	// Unreachable entries are off the head's chain, or lie ahead of the start where OLM would not stop.
	Unreachable bool `json:"unreachable,omitempty"`
	// Stranded entries have no upgrade path to the head.
	Stranded bool `json:"stranded,omitempty"`
	// Outside marks a start that is not an entry of the channel.
	Outside bool `json:"outside,omitempty"`
	Start   bool `json:"start,omitempty"`
	// Hop counts from 1 along the path, and is 0 off it.
	Hop int `json:"hop,omitempty"`
	// OnChain entries are linked to the head by replaces.
	OnChain bool `json:"-"`
}

// OnPath reports whether OLM starts or stops at the node.
func (n Node) OnPath() bool { return n.Start || n.Hop > 0 }

// Marks returns what is special about the node, in words.
func (n Node) Marks() []string {
	var marks []string
	for _, mark := range []struct {
		word  string
		holds bool
	}{
		{"head", n.Head}, {"installed", n.Installed}, {"start", n.Start && !n.Installed}, {"not in this channel", n.Outside},
		{"skipped", n.Skipped}, {"deprecated", n.Deprecation != "" || n.Barred}, {"unreachable", n.Unreachable}, {"stranded", n.Stranded},
	} {
		if mark.holds {
			marks = append(marks, mark.word)
		}
	}
	return marks
}

// Trip is what to mark on a chart.
type Trip struct {
	// Installed is the name of the installed bundle, or empty.
	Installed string
	// From is where OLM starts, or nil.
	From *graph.Entry
	// Ahead are all the hops that OLM would take from there, and Hops those to highlight.
	Ahead, Hops []graph.Entry
}

// New lays out a channel.
func New(channel graph.Channel, trip Trip) *Chart {
	chart := &Chart{Channel: channel.Name, Nodes: arrange(channel), Path: Stops(trip.Hops...)}
	chart.start(trip)
	candidates, err := channel.Candidates()
	next := successorsOf(chart.Nodes, candidates)
	skipped := map[string]bool{}
	for _, entry := range channel.Entries {
		for _, name := range entry.Skips {
			skipped[name] = true
		}
	}
	for i := range chart.Nodes {
		node := &chart.Nodes[i]
		node.Hop, node.Skipped = 1+indexOf(trip.Hops, node.Name), skipped[node.Name]
	}
	chart.connect(next, func(n Node) []graph.Entry { return []graph.Entry{n.Entry} })
	if err != nil {
		// OLM cannot order the channel, so it has no path at all.
		chart.Path = nil
	} else {
		chart.markCutOff(trip, next)
	}
	return chart
}

// successorsOf returns where OLM goes next from each node that has an upgrade.
func successorsOf(nodes []Node, candidates []graph.Entry) map[string]string {
	next := map[string]string{}
	for _, node := range nodes {
		if i := slices.IndexFunc(candidates, func(c graph.Entry) bool { return c.Follows(node.Entry) }); i >= 0 && candidates[i].Name != node.Name {
			next[node.Name] = candidates[i].Name
		}
	}
	return next
}

// markCutOff marks the nodes that OLM cannot get to, and those from which it cannot get to the head.
func (c *Chart) markCutOff(trip Trip, next map[string]string) {
	head, ahead := c.Nodes[slices.IndexFunc(c.Nodes, func(n Node) bool { return n.Head })].Name, trip.From != nil
	for i := range c.Nodes {
		node := &c.Nodes[i]
		ahead = ahead && !node.Start
		node.Unreachable = (ahead || !node.OnChain) && !node.Start && !node.Skipped && indexOf(trip.Ahead, node.Name) < 0
		node.Stranded = !leadsTo(head, node.Name, next)
	}
}

func leadsTo(head, from string, next map[string]string) bool {
	// The count ends a walk along skipRanges that lead in a circle.
	for hops := 0; from != head && next[from] != "" && hops <= len(next); hops++ {
		from = next[from]
	}
	return from == head
}

// Listing is New for a channel whose edges are unknown.
func Listing(channel graph.Channel, head string, trip Trip) *Chart {
	chart := &Chart{Channel: channel.Name, Nodes: byVersion(channel.Entries), Edges: []Edge{}}
	chart.start(trip)
	for i := range chart.Nodes {
		chart.Nodes[i].Head = chart.Nodes[i].Name == head
	}
	return chart
}

// start marks where the trip begins, and adds that bundle if the channel lacks it.
func (c *Chart) start(trip Trip) {
	if trip.From != nil {
		c.From = &Stops(*trip.From)[0]
		if c.Index(trip.From.Name) < 0 {
			// It goes by its version, but never above its own first hop.
			below := 0
			if len(trip.Ahead) > 0 {
				below = c.Index(trip.Ahead[0].Name) + 1
			}
			c.Nodes = insert(c.Nodes, below, Node{Entry: graph.Entry{Name: trip.From.Name, Version: trip.From.Version}, Outside: true})
		}
		c.Nodes[c.Index(trip.From.Name)].Start = true
	}
	if i := c.Index(trip.Installed); i >= 0 && trip.Installed != "" {
		c.Nodes[i].Installed = true
	}
}

// Index returns the position of the named node, or -1.
func (c *Chart) Index(name string) int {
	return slices.IndexFunc(c.Nodes, func(n Node) bool { return n.Name == name })
}

func indexOf(entries []graph.Entry, name string) int {
	return slices.IndexFunc(entries, func(e graph.Entry) bool { return e.Name == name })
}
