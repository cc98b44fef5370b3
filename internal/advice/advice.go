// Package advice makes errors teach: it attaches evidence and a way forward to them.
package advice

import "fmt"

// Fix is what to do about a problem. Its commands can be pasted into a shell.
type Fix struct {
	Text     string   `json:"text,omitempty"`
	Commands []string `json:"commands,omitempty"`
}

// Do returns a Fix.
func Do(text string, commands ...string) Fix { return Fix{Text: text, Commands: commands} }

// Error is an error with the facts behind it and the ways to go on.
type Error struct {
	Cause   error
	Details []string
	Fixes   []Fix
}

// Errorf is fmt.Errorf for an error that takes advice.
func Errorf(format string, args ...any) *Error { return On(fmt.Errorf(format, args...)) }

// On prepares an existing error for advice.
func On(cause error) *Error { return &Error{Cause: cause} }

// Detail adds lines of evidence, leaving out empty ones.
func (e *Error) Detail(lines ...string) *Error {
	for _, line := range lines {
		if line != "" {
			e.Details = append(e.Details, line)
		}
	}
	return e
}

// Try adds a way to go on.
func (e *Error) Try(text string, commands ...string) *Error {
	e.Fixes = append(e.Fixes, Do(text, commands...))
	return e
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }
