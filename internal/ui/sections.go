package ui

import "strings"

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
	colour, width, onTerminal := paletteFor(u.out), widthOf(u.out), isTerminal(u.out)
	var text strings.Builder
	for _, section := range sections {
		if body := section.body(colour, width, onTerminal); body != "" || section.Always {
			text.WriteString(colour.bold("== "+section.Title+" ==") + "\n" + body + "\n")
		}
	}
	u.write(u.out, text.String())
}

// body fits the content to a terminal. A script gets each row and paragraph whole, on one line.
func (s Section) body(colour palette, width int, onTerminal bool) string {
	var body strings.Builder
	for _, line := range s.Lines {
		if line != "" {
			body.WriteString(safeLine(line) + "\n")
		}
	}
	rows := make([][]string, len(s.Rows))
	for i, row := range s.Rows {
		for _, cell := range row {
			rows[i] = append(rows[i], oneLine(cell))
		}
	}
	for row := range strings.Lines(align(rows)) {
		if row = strings.TrimRight(row, " \n"); onTerminal {
			row = clip(row, width)
		}
		body.WriteString(row + "\n")
	}
	for _, paragraph := range s.Paragraphs {
		if paragraph = oneLine(paragraph); paragraph != "" && onTerminal {
			body.WriteString(wrap(paragraph, min(width, widestProse), ""))
		} else if paragraph != "" {
			body.WriteString(paragraph + "\n")
		}
	}
	return body.String() + renderMarkdown(s.Markdown, min(width, widestProse), colour)
}
