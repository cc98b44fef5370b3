package chart

import (
	"slices"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// EdgeKind is the field of a channel's entry that makes an edge.
type EdgeKind string

// The kinds of edges.
const (
	Replaces  EdgeKind = "replaces"
	Skips     EdgeKind = "skips"
	SkipRange EdgeKind = "skipRange"
)

// Edge is an upgrade from one bundle to another, by their names.
type Edge struct {
	From   string   `json:"from"`
	To     string   `json:"to"`
	Kind   EdgeKind `json:"kind"`
	OnPath bool     `json:"onPath,omitempty"`
}

// connect adds the edges, given where OLM goes next from each node and how channels list it.
// Of a skipRange's edges it keeps those that OLM takes: all of them would bury the picture.
func (c *Chart) connect(next map[string]string, listings func(Node) []graph.Entry) {
	c.Edges = []Edge{}
	for _, to := range c.Nodes {
		listed := listings(to)
		for _, from := range c.Nodes {
			edge := Edge{From: from.Name, To: to.Name, OnPath: from.OnPath() && to.Hop == from.Hop+1}
			switch {
			case from.Name != "" && slices.ContainsFunc(listed, func(e graph.Entry) bool { return e.Replaces == from.Name }):
				edge.Kind = Replaces
			case slices.ContainsFunc(listed, func(e graph.Entry) bool { return slices.Contains(e.Skips, from.Name) }):
				edge.Kind = Skips
			case to.Name != "" && (next[from.Name] == to.Name || (edge.OnPath && slices.ContainsFunc(listed, func(e graph.Entry) bool { return e.Follows(from.Entry) }))):
				edge.Kind = SkipRange
			default:
				continue
			}
			c.Edges = append(c.Edges, edge)
		}
	}
}
