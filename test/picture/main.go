// Command picture runs the README's commands on a terminal, and prints what
// that shows as SVG. It expects the cluster and the PATH of the demo's shell.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/creack/pty"
)

const columns = 104

var (
	// setUp is not shown.
	setUp    = []string{"kubectl create namespace demo", "kubectl config set-context --current --namespace demo"}
	commands = []string{
		"kubectl operator install tidepool --version 1.0.0",
		"kubectl operator graph tidepool --channel stable",
		"kubectl operator upgrade tidepool --version 1.2.0",
	}
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run() error {
	for _, line := range setUp {
		if _, err := onTerminal(line); err != nil {
			return err
		}
	}
	var transcript []string
	for _, line := range commands {
		fmt.Fprintln(os.Stderr, "$", line)
		output, err := onTerminal(line)
		if err != nil {
			return err
		}
		transcript = append(transcript, "\x1b[2m$ \x1b[0m\x1b[1m"+line+"\x1b[0m\n"+output)
	}
	screen, err := replay(strings.Join(transcript, "\n"))
	if err != nil {
		return err
	}
	_, err = fmt.Print(draw(screen))
	return err
}

func onTerminal(line string) (string, error) {
	words := strings.Fields(line)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "NO_COLOR=", "LC_ALL=C.UTF-8")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: columns})
	if err != nil {
		return "", fmt.Errorf("%s: %w", line, err)
	}
	defer terminal.Close()
	var output bytes.Buffer
	// Reading ends with an error when the command closes its side.
	_, _ = io.Copy(&output, terminal)
	if err := cmd.Wait(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", line, err, &output)
	}
	return output.String(), nil
}
