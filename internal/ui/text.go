package ui

import (
	"strings"
	"unicode"

	"github.com/mitchellh/go-wordwrap"
)

// safeText makes text from a catalog or a cluster safe for a terminal. Of the
// control characters, only newlines and tabs remain.
func safeText(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case isControl(r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

// safeLine is safeText for what must stay on one line, or in one cell.
func safeLine(text string) string { return flatten.Replace(safeText(text)) }

var flatten = strings.NewReplacer("\n", " ", "\t", " ")

// isControl includes the marks that reverse the direction of text, which can disguise a command.
func isControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// oneLine is safeLine for prose, whose runs of white space mean nothing.
func oneLine(text string) string { return safeLine(strings.Join(strings.Fields(text), " ")) }

// Excerpt is the start of some prose, short enough for a cell.
func Excerpt(text string) string { return clip(oneLine(text), 60) }

func clip(text string, width int) string {
	runes := []rune(text)
	switch {
	case len(runes) <= width:
		return text
	case width < 1:
		return ""
	default:
		return string(runes[:width-1]) + "…"
	}
}

// indent cleans text and puts the prefix before each of its lines.
func indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSpace(safeText(text)), "\n", "\n"+prefix) + "\n"
}

// hang puts one prefix before the first line, and another before the rest.
func hang(block, first, rest string) string {
	var hung strings.Builder
	prefix := first
	for line := range strings.Lines(block) {
		hung.WriteString(strings.TrimRight(prefix+line, " \n") + "\n")
		prefix = rest
	}
	return hung.String()
}

// wrap breaks text between words. All lines but the first get the margin.
func wrap(text string, width int, margin string) string {
	const narrowest = 20
	wrapped := wordwrap.WrapString(text, uint(max(width-len(margin), narrowest)))
	return strings.ReplaceAll(wrapped, "\n", "\n"+margin) + "\n"
}
