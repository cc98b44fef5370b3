package ui

import (
	"strings"
	"unicode/utf8"
)

// A grid lines up rows. It remembers its widths, so that rows that come later fit under the first.
type grid struct{ widths []int }

func (g *grid) widen(row []string) {
	for i, cell := range row {
		if i == len(g.widths) {
			g.widths = append(g.widths, 1)
		}
		g.widths[i] = max(g.widths[i], utf8.RuneCountInString(cell))
	}
}

func (g *grid) render(rows [][]string) string {
	for _, row := range rows {
		g.widen(row)
	}
	var text strings.Builder
	for _, row := range rows {
		last := len(row) - 1
		for i, cell := range row[:last] {
			text.WriteString(cell + strings.Repeat(" ", g.widths[i]+2-utf8.RuneCountInString(cell)))
		}
		text.WriteString(row[last] + "\n")
	}
	return text.String()
}

func align(rows [][]string) string { return new(grid).render(rows) }
