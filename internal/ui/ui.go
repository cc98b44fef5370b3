// Package ui is all that the user sees: tables, documents, progress, prompts
// and errors. Results go to standard output, and the rest to standard error.
package ui

import (
	"bufio"
	"fmt"
	"io"
	"sync"
)

// UI writes to one user's streams. It is safe for concurrent use.
type UI struct {
	// ClusterFlags returns what to append to a suggested command, so that it
	// reaches the same cluster as the one that suggests it.
	ClusterFlags func() []string

	in          *bufio.Reader
	out, errOut io.Writer
	interactive bool
	animated    bool
	colour      palette
	// subject starts each note, when several clusters share the streams.
	subject string

	mutex sync.Mutex
	live  *liveStep
	noted map[string]bool
	lost  error
}

// New returns a UI that suits the streams: live and coloured on a terminal, plain in a pipe.
func New(in io.Reader, out, errOut io.Writer) *UI {
	return &UI{
		ClusterFlags: func() []string { return nil },
		in:           bufio.NewReader(in), out: out, errOut: errOut,
		interactive: isTerminal(in) && isTerminal(errOut),
		animated:    isCapable(errOut),
		colour:      paletteFor(errOut),
		noted:       map[string]bool{},
	}
}

// Result prints a line to standard output. On a terminal it follows the step that it comes from.
func (u *UI) Result(line string) {
	u.update(func() {
		if u.live != nil {
			u.live.results += safeLine(line) + "\n"
		} else {
			u.put(u.out, safeLine(line)+"\n")
		}
	})
}

// Noticef prints a line to standard error.
func (u *UI) Noticef(format string, args ...any) {
	u.write(u.errOut, safeLine(fmt.Sprintf(format, args...))+"\n")
}

// write puts text above the live step, if there is one.
func (u *UI) write(stream io.Writer, text string) {
	u.update(func() { u.put(stream, text) })
}

// put needs the mutex.
func (u *UI) put(stream io.Writer, text string) {
	if _, err := io.WriteString(stream, text); err != nil && stream == u.out && text != "" && u.lost == nil {
		u.lost = fmt.Errorf("the result is incomplete: %w", err)
	}
}

// Err says why a part of the result could not be written, as on a full disk.
func (u *UI) Err() (err error) {
	u.update(func() { err = u.lost })
	return err
}
