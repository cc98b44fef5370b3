//go:build unix

// Command meter runs a command, and writes what it cost to file descriptor 3.
// Linux counts a parent's peak memory as its child's, so that parent must be small.
package main

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/kubectl-operator/kubectl-operator/test/bench/usage"
)

func main() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	started := time.Now()
	err := cmd.Run()
	wall, state := time.Since(started), cmd.ProcessState
	if state == nil {
		log.Fatal(err)
	}
	cost := usage.Usage{Wall: wall, CPU: state.UserTime() + state.SystemTime(), Memory: state.SysUsage().(*syscall.Rusage).Maxrss << 10}
	if err := json.NewEncoder(os.NewFile(3, "usage")).Encode(cost); err != nil {
		log.Fatal(err)
	}
	os.Exit(state.ExitCode())
}
