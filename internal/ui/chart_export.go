package ui

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/kubectl-operator/kubectl-operator/internal/chart"
)

const (
	pathColour    = "#1a7f37"
	startColour   = "#0969da"
	warningColour = "#bf8700"
	faultColour   = "#cf222e"
	faintColour   = "#8c959f"
)

// toDOT writes a chart for Graphviz. Nodes get numbers, so that a catalog's text is only ever a label.
func toDOT(c *chart.Chart) string {
	var text strings.Builder
	fmt.Fprintf(&text, "digraph channel {\n  label=%s;\n  labelloc=t;\n  rankdir=BT;\n  node [shape=box, style=rounded];\n", dotString(c.Title()))
	for i, node := range c.Nodes {
		fmt.Fprintf(&text, "  n%d [label=%s, tooltip=%s", i, dotString(labelOf(node)...), dotString(node.Name))
		if colour := colourOf(node); colour != "" {
			fmt.Fprintf(&text, ", color=%q, penwidth=2", colour)
		}
		text.WriteString("];\n")
	}
	for _, edge := range c.Edges {
		fmt.Fprintf(&text, "  n%d -> n%d [tooltip=%q", c.Index(edge.From), c.Index(edge.To), edge.Kind)
		if edge.Kind != chart.Replaces {
			fmt.Fprintf(&text, ", style=dashed, label=%q", edge.Kind)
		}
		if edge.OnPath {
			fmt.Fprintf(&text, ", color=%q, penwidth=3", pathColour)
		}
		text.WriteString("];\n")
	}
	return text.String() + "}\n"
}

func toMermaid(c *chart.Chart) string {
	var text strings.Builder
	fmt.Fprintf(&text, "flowchart BT\n  subgraph channel [%s]\n    direction BT\n", mermaidString(c.Title()))
	for i, node := range c.Nodes {
		fmt.Fprintf(&text, "    n%d(%s)\n", i, mermaidString(labelOf(node)...))
	}
	for _, edge := range c.Edges {
		arrow := "-->"
		if edge.OnPath {
			arrow = "==>"
		} else if edge.Kind != chart.Replaces {
			arrow = "-.->"
		}
		if edge.Kind != chart.Replaces {
			arrow += "|" + string(edge.Kind) + "|"
		}
		fmt.Fprintf(&text, "    n%d %s n%d\n", c.Index(edge.From), arrow, c.Index(edge.To))
	}
	text.WriteString("  end\n")
	for i, node := range c.Nodes {
		if colour := colourOf(node); colour != "" {
			fmt.Fprintf(&text, "  style n%d stroke:%s,stroke-width:3px\n", i, colour)
		}
	}
	return text.String()
}

func labelOf(node chart.Node) []string {
	if marks := node.Marks(); len(marks) > 0 {
		return []string{node.Version.String(), strings.Join(marks, ", ")}
	}
	return []string{node.Version.String()}
}

func colourOf(node chart.Node) string {
	switch {
	case node.Start || node.Installed:
		return startColour
	case node.Hop > 0:
		return pathColour
	case node.Unreachable:
		return faultColour
	case node.Deprecation != "" || node.Barred:
		return warningColour
	case node.Skipped:
		return faintColour
	default:
		return ""
	}
}

// dotString quotes lines of text. Graphviz reads both backslash escapes and HTML entities in labels.
func dotString(lines ...string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escape.Replace(safeLine(line))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}

// mermaidString quotes lines of text. Mermaid reads HTML and Markdown in labels, so all punctuation that could start either is encoded.
func mermaidString(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		for _, r := range safeLine(line) {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,+-", r) {
				escaped[i] += string(r)
			} else {
				escaped[i] += fmt.Sprintf("#%d;", r)
			}
		}
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}
