package ui

import (
	"fmt"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
)

const (
	// screenful is the most entries that are always drawn in full.
	screenful = 30
	// surroundings is how many rows stay in sight on each side of a landmark.
	surroundings = 2
	shortestFold = 4
	// mostSkipped is how many skipped entries there can be before they are only counted.
	mostSkipped = 5
)

// A stretch is a run of a chart's rows that are all drawn, or all folded into one.
type stretch struct {
	first, last int
	folded      bool
}

func stretchesOf(c *chart.Chart, whole bool) []stretch {
	if whole || len(c.Nodes) <= screenful {
		return []stretch{{first: 0, last: len(c.Nodes) - 1}}
	}
	inSight := make([]bool, len(c.Nodes))
	for _, landmark := range landmarksOf(c) {
		for i := max(landmark-surroundings, 0); i <= min(landmark+surroundings, len(inSight)-1); i++ {
			inSight[i] = true
		}
	}
	var stretches []stretch
	for first, i := 0, 1; i <= len(inSight); i++ {
		if i == len(inSight) || inSight[i] != inSight[first] {
			stretches = append(stretches, stretch{first: first, last: i - 1, folded: !inSight[first] && i-first >= shortestFold})
			first = i
		}
	}
	return stretches
}

// landmarksOf returns the rows at which something begins or ends.
func landmarksOf(c *chart.Chart) []int {
	rows := []int{0, len(c.Nodes) - 1}
	var skipped []int
	for i, node := range c.Nodes {
		if node.Skipped {
			skipped = append(skipped, i)
		}
		above := c.Nodes[max(i-1, 0)]
		changes := node.Deprecation != above.Deprecation || node.Barred != above.Barred || node.Stranded != above.Stranded ||
			(!node.Skipped && !above.Skipped && node.Unreachable != above.Unreachable)
		if changes || node.Head || node.Installed || node.Start || (node.Hop > 0 && node.Hop == len(c.Path)) {
			rows = append(rows, i)
		}
	}
	if len(skipped) <= mostSkipped {
		rows = append(rows, skipped...)
	}
	for _, edge := range c.Edges {
		if edge.OnPath && edge.Kind != chart.Replaces {
			rows = append(rows, c.Index(edge.From), c.Index(edge.To))
		}
	}
	return rows
}

// summary counts what a fold hides.
func (s stretch) summary(nodes []chart.Node) string {
	hidden := nodes[s.first : s.last+1]
	hops, counts := 0, map[string]int{}
	var marks []string
	for _, node := range hidden {
		hops += min(node.Hop, 1)
		for _, mark := range node.Marks() {
			if counts[mark]++; counts[mark] == 1 {
				marks = append(marks, mark)
			}
		}
	}
	parts := []string{fmt.Sprintf("%d more, %s … %s", len(hidden), hidden[0].Version, hidden[len(hidden)-1].Version)}
	if hops > 0 {
		parts = append(parts, advice.Count(hops, "hop"))
	}
	for _, mark := range marks {
		parts = append(parts, fmt.Sprintf("%d %s", counts[mark], mark))
	}
	return strings.Join(parts, ", ")
}
