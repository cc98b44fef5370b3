package harness

import (
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
)

var escapeSequence = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// Terminal is a command on a pseudo-terminal. Both of its streams arrive, raw,
// as the Result's Stdout.
type Terminal struct {
	*Process
	keyboard *os.File
	// answered is how much of the output earlier answers have dealt with.
	answered int
}

// StartOnTerminal starts the plugin on a terminal of 120 columns.
func (s *Scenario) StartOnTerminal(args ...string) *Terminal {
	GinkgoHelper()
	return s.StartProgramOnTerminal(plugin(), args...)
}

// StartProgramOnTerminal is StartOnTerminal for any program.
func (s *Scenario) StartProgramOnTerminal(program string, args ...string) *Terminal {
	GinkgoHelper()
	p := newProcess(s.command(program, args))
	GinkgoWriter.Println("$", p.commandLine(), "(on a terminal)")
	terminal := must(pty.StartWithSize(p.cmd, &pty.Winsize{Rows: 40, Cols: 120}))
	DeferCleanup(terminal.Close)
	// Reading ends with an error when the command closes its side.
	p.supervise(func() { _, _ = io.Copy(p.stdout, terminal) })
	return &Terminal{Process: p, keyboard: terminal}
}

// Answer waits for a prompt that was not answered yet, and types a line.
func (t *Terminal) Answer(prompt, reply string) *Terminal {
	GinkgoHelper()
	unanswered := t.await(prompt, func(r Result) string { return r.Plain().Stdout[t.answered:] })
	t.answered += strings.Index(unanswered, prompt) + len(prompt)
	return t.Type(reply + "\n")
}

// Type presses keys. "\x03" is Ctrl-C.
func (t *Terminal) Type(keys string) *Terminal {
	GinkgoHelper()
	must(t.keyboard.WriteString(keys))
	return t
}

// Plain drops colours, cursor movements and carriage returns from Stdout.
func (r Result) Plain() Result {
	r.Stdout = strings.ReplaceAll(escapeSequence.ReplaceAllString(r.Stdout, ""), "\r", "")
	return r
}
