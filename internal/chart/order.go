package chart

import (
	"cmp"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// arrange follows replaces down from the head, and fits the other entries in by version.
func arrange(channel graph.Channel) []Node {
	head, err := channel.Head()
	if err != nil {
		return byVersion(channel.Entries)
	}
	return arrangeBelow(head, channel)
}

func arrangeBelow(head graph.Entry, channel graph.Channel) []Node {
	var nodes []Node
	placed := map[string]bool{}
	for entry, found := head, true; found && !placed[entry.Name]; entry, found = channel.Entry(entry.Replaces) {
		placed[entry.Name] = true
		nodes = append(nodes, Node{Entry: entry, Head: entry.Name == head.Name, OnChain: true})
	}
	for _, node := range byVersion(channel.Entries) {
		if !placed[node.Name] {
			nodes = insert(nodes, 1, node)
		}
	}
	return nodes
}

// insert puts a node before the first of a lower version, but not above a position.
func insert(nodes []Node, position int, node Node) []Node {
	for position < len(nodes) && nodes[position].Version.GTE(node.Version) {
		position++
	}
	return slices.Insert(nodes, position, node)
}

func byVersion(entries []graph.Entry) []Node {
	nodes := make([]Node, len(entries))
	for i, entry := range entries {
		nodes[i].Entry = entry
	}
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Or(b.Version.Compare(a.Version), cmp.Compare(b.Name, a.Name)) })
	return nodes
}
