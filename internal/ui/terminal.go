package ui

import (
	"io"
	"os"

	"golang.org/x/term"
)

func isTerminal[S any](stream S) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// isCapable reports whether a stream understands escape sequences.
func isCapable(stream io.Writer) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }

func widthOf(stream io.Writer) int {
	if file, ok := stream.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}

// palette colours text when it is true.
type palette bool

func paletteFor(stream io.Writer) palette {
	return palette(isCapable(stream) && os.Getenv("NO_COLOR") == "")
}

func (p palette) paint(code, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p palette) bold(text string) string   { return p.paint("1", text) }
func (p palette) faint(text string) string  { return p.paint("2", text) }
func (p palette) red(text string) string    { return p.paint("1;31", text) }
func (p palette) green(text string) string  { return p.paint("32", text) }
func (p palette) yellow(text string) string { return p.paint("33", text) }
func (p palette) cyan(text string) string   { return p.paint("36", text) }
