package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

const interruptGoal = time.Second

// measureInterrupt presses Ctrl-C as an install begins each of its steps.
func measureInterrupt(ctx context.Context, s *stage, results *report) error {
	if err := s.sampleCatalog(ctx); err != nil {
		return err
	}
	var times []time.Duration
	for i, step := range []string{"Create OperatorGroup", "Create Subscription", "Check and approve", "Wait until"} {
		namespace := fmt.Sprintf("interrupt-%d", i)
		if err := s.createNamespace(ctx, namespace); err != nil {
			return err
		}
		took, err := s.interruptAt(ctx, s.installSample(namespace), step)
		if err != nil {
			return err
		}
		times = append(times, took)
		// OLM's work on what is left would disturb the rows that follow.
		if err := s.kubectl(ctx, "delete namespace "+namespace); err != nil {
			return err
		}
	}
	slowest := slices.Max(times)
	results.state("From Ctrl-C until `install` has exited, at the slowest of its steps", spellTime(slowest), spellTime(interruptGoal), slowest <= interruptGoal)
	return nil
}

func (s *stage) interruptAt(ctx context.Context, c command, step string) (time.Duration, error) {
	cmd := s.process(ctx, true, c.program, c.args...)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	lines := bufio.NewReader(stderr)
	for line := ""; err == nil && !strings.HasPrefix(line, step); {
		line, err = lines.ReadString('\n')
	}
	pressed := time.Now()
	_ = cmd.Process.Signal(os.Interrupt)
	rest, _ := io.ReadAll(lines)
	err = cmd.Wait()
	took := time.Since(pressed)
	if !strings.Contains(string(rest), "interrupted at the step") {
		return 0, fmt.Errorf("%s was not interrupted at %q (%w): %s", cmd, step, err, rest)
	}
	return took, nil
}
