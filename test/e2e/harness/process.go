package harness

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// Process is a running command. It is killed when the spec ends.
type Process struct {
	cmd            *exec.Cmd
	stdout, stderr *gbytes.Buffer
	// ended closes once the command has exited and its output is complete.
	ended chan struct{}
}

func newProcess(cmd *exec.Cmd) *Process {
	return &Process{cmd: cmd, stdout: gbytes.NewBuffer(), stderr: gbytes.NewBuffer(), ended: make(chan struct{})}
}

func (s *Scenario) start(cmd *exec.Cmd) *Process {
	GinkgoHelper()
	p := newProcess(cmd)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(p.stdout, GinkgoWriter), io.MultiWriter(p.stderr, GinkgoWriter)
	if s.stdin != "" {
		cmd.Stdin = strings.NewReader(s.stdin)
	}
	// A child that outlives the command must not hold the spec up.
	cmd.WaitDelay = 5 * time.Second
	GinkgoWriter.Println("$", p.commandLine())
	Expect(cmd.Start()).To(Succeed())
	p.supervise(func() {})
	return p
}

// supervise calls drain, which reads any remaining output, and reaps the command.
func (p *Process) supervise(drain func()) {
	go func() {
		defer close(p.ended)
		drain()
		_ = p.cmd.Wait() // The exit code is in the Result.
	}()
	DeferCleanup(func() { _ = p.cmd.Process.Kill() })
}

// Signal sends a signal, such as os.Interrupt or os.Kill.
func (p *Process) Signal(signal os.Signal) *Process {
	GinkgoHelper()
	Expect(p.cmd.Process.Signal(signal)).To(Succeed(), "signalling\n%s", p.Result())
	return p
}

// Running reports whether the command has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Result is the outcome so far.
func (p *Process) Result() Result {
	result := Result{Command: p.commandLine(), ExitCode: -1}
	if !p.Running() {
		result.ExitCode = p.cmd.ProcessState.ExitCode()
	}
	result.Stdout, result.Stderr = string(p.stdout.Contents()), string(p.stderr.Contents())
	return result
}

// Wait waits for the command to exit.
func (p *Process) Wait() Result {
	GinkgoHelper()
	select {
	case <-p.ended:
	case <-time.After(commandLimit):
		Fail("the command hangs:\n" + p.Result().String())
	}
	return p.Result()
}

// AwaitOutput waits until either stream holds text.
func (p *Process) AwaitOutput(text string) *Process {
	GinkgoHelper()
	p.await(text, func(r Result) string { return r.Stdout + r.Stderr })
	return p
}

// await returns what view made of the output once that held text.
func (p *Process) await(text string, view func(Result) string) string {
	GinkgoHelper()
	for deadline := time.Now().Add(waitLimit); ; time.Sleep(20 * time.Millisecond) {
		running, result := p.Running(), p.Result()
		if output := view(result); strings.Contains(output, text) {
			return output
		}
		if !running || time.Now().After(deadline) {
			Fail("the command never printed \"" + text + "\":\n" + result.String())
		}
	}
}

func (p *Process) commandLine() string {
	return strings.Join(append([]string{filepath.Base(p.cmd.Path)}, p.cmd.Args[1:]...), " ")
}
