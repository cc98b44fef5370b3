package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-operator/kubectl-operator/test/bench/usage"
)

const (
	// A comparison stops after enoughTime, but not before fewestRuns.
	enoughTime = 12 * time.Second
	fewestRuns = 3
)

type command struct {
	program string
	args    []string
	// shows must be in the output, so that a quick failure is not taken for speed.
	shows               string
	distant, emptyCache bool
	// exitCode is accepted beside 0.
	exitCode int
}

func (s *stage) plugin(args, shows string) command {
	return command{program: s.ours, args: strings.Fields(args), shows: shows}
}

// alternate runs the commands in turn, once unmeasured and then repeatedly, and returns the medians of each.
func (s *stage) alternate(ctx context.Context, commands ...command) ([]usage.Usage, error) {
	samples := make([][]usage.Usage, len(commands))
	for round, started := 0, time.Now(); round <= s.runs && (round <= fewestRuns || time.Since(started) < enoughTime); round++ {
		for i, each := range commands {
			cost, err := s.measure(ctx, each)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], cost)
		}
	}
	medians := make([]usage.Usage, len(commands))
	for i, all := range samples {
		var walls, cpus []time.Duration
		var memories []int64
		for _, each := range all[1:] {
			walls, cpus, memories = append(walls, each.Wall), append(cpus, each.CPU), append(memories, each.Memory)
		}
		medians[i] = usage.Usage{Wall: median(walls), CPU: median(cpus), Memory: median(memories)}
	}
	return medians, nil
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (s *stage) measure(ctx context.Context, c command) (cost usage.Usage, err error) {
	if c.emptyCache {
		if err := os.RemoveAll(filepath.Join(s.home, ".cache")); err != nil {
			return cost, err
		}
	}
	reading, writing, err := os.Pipe()
	if err != nil {
		return cost, err
	}
	defer reading.Close()

	var output bytes.Buffer
	cmd := s.process(ctx, c.distant, filepath.Join(s.bin, "meter"), append([]string{c.program}, c.args...)...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = &output, &output, []*os.File{writing}
	err = cmd.Run()
	writing.Close()
	if err != nil && cmd.ProcessState.ExitCode() != c.exitCode {
		return cost, fmt.Errorf("%s: %w\n%.2000s", cmd, err, &output)
	}
	if !bytes.Contains(output.Bytes(), []byte(c.shows)) {
		return cost, fmt.Errorf("%s does not show %q:\n%.2000s", cmd, c.shows, &output)
	}
	return cost, json.NewDecoder(reading).Decode(&cost)
}

// process has none of this one's environment, and a home of its own.
func (s *stage) process(ctx context.Context, distant bool, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.WaitDelay = []string{"HOME=" + s.home, "KUBECONFIG=" + s.kubeconfig(distant)}, time.Second
	return cmd
}

// do runs a command for its effect.
func (s *stage) do(ctx context.Context, c command) error {
	_, err := s.measure(ctx, c)
	return err
}

func (s *stage) kubectl(ctx context.Context, args string) error {
	return s.do(ctx, command{program: s.cluster.Kubectl(), args: strings.Fields(args)})
}
