package ui

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
)

// drawing is a chart being drawn in two lanes: OLM's path on the left, and the chain of replaces beside it.
type drawing struct {
	*chart.Chart
	colour palette
	width  int
	// top and bottom are the rows between which the path runs, and chainEnd the last row of the chain.
	top, bottom, chainEnd int
	versionWidth          int
}

// drawChart puts the head on top. Unless whole is set, it folds the uneventful stretches of a long channel.
func drawChart(c *chart.Chart, whole bool, colour palette, width int) string {
	d := drawing{Chart: c, colour: colour, width: width, top: slices.IndexFunc(c.Nodes, chart.Node.OnPath), bottom: -1, chainEnd: -1}
	for i, node := range c.Nodes {
		if node.OnPath() {
			d.bottom = i
		}
		if node.OnChain {
			d.chainEnd = i
		}
		d.versionWidth = max(d.versionWidth, len(node.Version.String()))
	}
	var text strings.Builder
	text.WriteString(colour.bold(safeLine(c.Title()+", in catalog "+c.Catalog)) + "\n\n")
	folded := false
	for _, each := range stretchesOf(c, whole) {
		if each.folded {
			text.WriteString(d.fold(each))
			folded = true
			continue
		}
		for i := each.first; i <= each.last; i++ {
			text.WriteString(d.row(i))
		}
	}
	footer := []string{describePath(c.From, c.Path), advice.List("Other channels", c.OtherChannels)}
	if folded {
		footer = append(footer, fmt.Sprintf("-o wide shows all %d entries.", len(c.Nodes)))
	}
	if footer = slices.DeleteFunc(footer, func(line string) bool { return line == "" }); len(footer) > 0 {
		text.WriteString("\n")
	}
	for _, line := range footer {
		text.WriteString(wrap(safeLine(line), width, "  "))
	}
	return text.String()
}

func (d drawing) row(i int) string {
	node := d.Nodes[i]
	dot, paint := "○", func(text string) string { return text }
	switch {
	case node.Start || node.Installed:
		dot, paint = "◉", d.colour.cyan
	case node.Hop > 0:
		dot, paint = "●", d.colour.green
	case node.Unreachable:
		dot, paint = "×", d.colour.red
	case node.Skipped:
		dot, paint = "◌", d.colour.faint
	}
	lanes := paint(dot) + "  "
	if !node.OnChain && d.chainEnd >= 0 {
		lanes = d.chainLane(i) + " " + paint(dot)
	}
	version := node.Version.String()
	line := d.pathLane(i) + lanes + " " + paint(version)
	marks := node.Marks()
	if node.Hop > 0 {
		marks = slices.Insert(marks, 0, fmt.Sprintf("hop %d", node.Hop))
	}
	marked := strings.Join(marks, ", ")
	// Seven columns of lanes come before the version, and the notes give way to the marks.
	notes := clip(safeLine(d.notes(node)), max(d.width-d.versionWidth-utf8.RuneCountInString(marked)-12, 20))
	if node.Deprecation != "" || node.Barred {
		paint = d.colour.yellow
	}
	if cells := slices.DeleteFunc([]string{paint(marked), d.colour.faint(notes)}, func(cell string) bool { return cell == "" }); len(cells) > 0 {
		line += strings.Repeat(" ", d.versionWidth-len(version)+2) + strings.Join(cells, "  ")
	}
	return line + "\n"
}

func (d drawing) pathLane(i int) string {
	node := d.Nodes[i]
	var joint string
	switch {
	case len(d.Path) == 0:
		return ""
	case i < d.top || i > d.bottom:
		return "   "
	case !node.OnPath():
		return d.colour.green("│  ")
	case i == d.top:
		joint = "╭"
	case i == d.bottom:
		joint = "╰"
	default:
		joint = "├"
	}
	if node.Start {
		return d.colour.green(joint + "─ ")
	}
	return d.colour.green(joint + "▶ ")
}

func (d drawing) chainLane(i int) string {
	if i < d.chainEnd {
		return "│"
	}
	return " "
}

// notes gives the edges that the lanes do not show, and the publisher's warning.
func (d drawing) notes(node chart.Node) string {
	var notes []string
	if node.Deprecation != "" {
		notes = append(notes, strings.Join(strings.Fields(node.Deprecation), " "))
	}
	if node.Replaces != "" && (!node.OnChain || d.Index(node.Replaces) < 0) {
		notes = append(notes, "replaces "+d.versionOf(node.Replaces))
	}
	if node.SkipRange != "" {
		notes = append(notes, "skipRange "+node.SkipRange)
	}
	if len(node.Skips) > 0 {
		skipped := make([]string, len(node.Skips))
		for i, name := range node.Skips {
			skipped[i] = d.versionOf(name)
		}
		notes = append(notes, "skips "+strings.Join(skipped, ", "))
	}
	return strings.Join(notes, "; ")
}

// versionOf returns the name of a bundle outside the channel, whose version is unknown.
func (d drawing) versionOf(name string) string {
	if i := d.Index(name); i >= 0 {
		return d.Nodes[i].Version.String()
	}
	return name
}

func (d drawing) fold(s stretch) string {
	lane := ""
	if len(d.Path) > 0 {
		lane = "   "
		if s.first > d.top && s.first < d.bottom {
			lane = d.colour.green("┊  ")
		}
	}
	return lane + d.colour.faint("┊   "+s.summary(d.Nodes)) + "\n"
}

// describePath says where a path leads, or returns "" if it has no start or is unknown.
func describePath(from *chart.Stop, path []chart.Stop) string {
	switch {
	case from == nil || path == nil:
		return ""
	case len(path) == 0:
		return "No hop to take from " + from.Version + "."
	default:
		return fmt.Sprintf("%s: %s → %s", advice.Count(len(path), "hop"), from.Version, Hops(path))
	}
}

// Hops joins the versions of a path, leaving out the middle of a long one.
func Hops(path []chart.Stop) string {
	const longest = 5
	versions := make([]string, len(path))
	for i, stop := range path {
		versions[i] = stop.Version
	}
	if len(versions) > longest {
		versions = slices.Replace(versions, 2, len(versions)-1, "…")
	}
	return strings.Join(versions, " → ")
}
