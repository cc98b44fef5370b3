package node

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

// terminationMessageLimit is how much of a log the kubelet puts in a status.
const terminationMessageLimit = 2048

func (w *podWorker) program() (Program, bool) {
	repository, _, _ := strings.Cut(w.pod.Spec.Containers[0].Image, ":")
	program, known := w.Programs[repository]
	return program, known
}

func (w *podWorker) logFile() string {
	program, _ := w.program()
	return cmp.Or(program.LogFile, filepath.Join(w.dir, "log"))
}

func (w *podWorker) runProgram(ctx context.Context, program Program, running func(ready bool)) exit {
	output, err := os.OpenFile(w.logFile(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return failure(err)
	}
	defer output.Close()

	container := w.pod.Spec.Containers[0]
	cmd := exec.CommandContext(ctx, program.Command[0], program.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, output, output
	cmd.Env = append([]string{"TMPDIR=" + w.dir, "HOME=" + w.dir}, w.Env...)
	for _, variable := range container.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}

	local := relay.To("tcp", fmt.Sprintf("127.0.0.1:%d", program.Port))
	if program.Port != 0 {
		if program.PodPort == 0 {
			program.PodPort = container.Ports[0].ContainerPort
		}
		listener, err := relay.Start("tcp", hostPort(w.ip, program.PodPort), local)
		if err != nil {
			return failure(err)
		}
		defer listener.Close()
	}
	start := (*exec.Cmd).Start
	if program.InCluster {
		start = w.startInCluster
	}
	if err := start(cmd); err != nil {
		return failure(err)
	}
	alive, exited := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer exited()
		_ = cmd.Wait() // The exit code is read below.
	}()

	ready := func() bool {
		return (program.Port == 0 || listens(local)) && (!program.InCluster || w.probeReadiness(alive))
	}
	reported := ready()
	running(reported)
	for !reported && sleep(alive, 50*time.Millisecond) {
		if reported = ready(); reported {
			running(true)
		}
	}
	<-alive.Done()
	if cmd.ProcessState.Success() {
		return exit{}
	}
	return exit{code: max(cmd.ProcessState.ExitCode(), 1), message: Tail(w.logFile())}
}

func listens(dial relay.Dialer) bool {
	conn, err := dial()
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// Tail returns the end of a log file.
func Tail(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return string(content[max(0, len(content)-terminationMessageLimit):])
}

func hostPort(host string, port int32) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}
