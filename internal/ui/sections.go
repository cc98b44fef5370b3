package ui

import (
	"strings"
	"text/tabwriter"

	"github.com/mitchellh/go-wordwrap"
)

// widestProse is where lines of prose stop being easy to follow.
const widestProse = 100

// Section is one titled part of a description. It has one kind of content.
type Section struct {
	Title string
	// Lines are printed as they are, since scripts read them.
	Lines []string
	// Rows are aligned, and cut to the width of a terminal.
	Rows [][]string
	// Paragraphs are plain text to wrap.
	Paragraphs []string
	Markdown   string
	// Always shows the title even with nothing under it.
	Always bool
}

// Sections prints those sections that have content.
func (u *UI) Sections(sections ...Section) {
	colour, width := u.resultColour(), widthOf(u.out)
	var text strings.Builder
	for _, section := range sections {
		var body strings.Builder
		for _, line := range section.Lines {
			if line != "" {
				body.WriteString(Line(line) + "\n")
			}
		}
		for row := range strings.Lines(align(section.Rows)) {
			if row = strings.TrimRight(row, " \n"); isTerminal(u.out) {
				row = clip(row, width)
			}
			body.WriteString(row + "\n")
		}
		for _, paragraph := range section.Paragraphs {
			// A script finds a paragraph on one line, as a terminal would not show it.
			if paragraph = OneLine(paragraph); paragraph != "" && isTerminal(u.out) {
				body.WriteString(wrap(paragraph, min(width, widestProse), "", ""))
			} else if paragraph != "" {
				body.WriteString(paragraph + "\n")
			}
		}
		body.WriteString(renderMarkdown(section.Markdown, min(width, widestProse), colour))
		if body.Len() > 0 || section.Always {
			text.WriteString(colour.bold("== "+section.Title+" ==") + "\n" + body.String() + "\n")
		}
	}
	u.write(u.out, text.String())
}

func align(rows [][]string) string {
	var table strings.Builder
	writer := tabwriter.NewWriter(&table, 3, 4, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = OneLine(cell)
		}
		_, _ = writer.Write([]byte(strings.Join(cells, "\t") + "\n"))
	}
	_ = writer.Flush()
	return table.String()
}

// OneLine is Line for prose, whose runs of white space mean nothing.
func OneLine(text string) string { return Line(strings.Join(strings.Fields(text), " ")) }

// Excerpt is the start of some prose, short enough for a cell.
func Excerpt(text string) string { return clip(OneLine(text), 60) }

// wrap breaks text between words. The first line gets one prefix, and the others another.
func wrap(text string, width int, first, rest string) string {
	const narrowest = 20
	wrapped := wordwrap.WrapString(text, uint(max(width-len([]rune(rest)), narrowest)))
	return first + strings.ReplaceAll(wrapped, "\n", "\n"+rest) + "\n"
}
