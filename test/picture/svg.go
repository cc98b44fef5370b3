package main

import (
	"fmt"
	"html"
	"strings"
)

const (
	cellWidth, cellHeight = 8.4, 17
	margin                = 16

	// A class is named after the escape sequence's parameter.
	styleSheet = `text{font:14px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;fill:#d5dae1;white-space:pre}` +
		`.s1{font-weight:bold;fill:#fff}.s2{fill:#8b949e}.s31{fill:#ff7b72}.s32{fill:#56d364}.s33{fill:#e3b341}.s36{fill:#56d4dd}`
)

func draw(rows [][]cell) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" width="%.0f" height="%d" viewBox="0 0 %.0[1]f %[2]d">`+"\n",
		columns*cellWidth+2*margin, len(rows)*cellHeight+2*margin)
	fmt.Fprintf(&svg, "<style>%s</style>\n"+`<rect width="100%%" height="100%%" rx="8" fill="#14181f"/>`+"\n", styleSheet)
	for i, row := range rows {
		if len(row) > 0 {
			fmt.Fprintf(&svg, `<text x="%d" y="%d">%s</text>`+"\n", margin, margin+(i+1)*cellHeight-4, spans(row))
		}
	}
	return svg.String() + "</svg>\n"
}

func spans(row []cell) string {
	var markup strings.Builder
	for len(row) > 0 {
		var run []rune
		style := row[0].style
		for ; len(row) > 0 && row[0].style == style; row = row[1:] {
			run = append(run, row[0].char)
		}
		if text := html.EscapeString(string(run)); style == "" {
			markup.WriteString(text)
		} else {
			fmt.Fprintf(&markup, `<tspan class="s%s">%s</tspan>`, strings.ReplaceAll(style, ";", " s"), text)
		}
	}
	return markup.String()
}
