package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

var tourCommands = []string{
	"kubectl operator install tidepool --version 1.0.0 -n demo --create-namespace",
	"kubectl operator list -n demo",
	"kubectl operator upgrade tidepool -n demo",
	"kubectl operator uninstall tidepool -n demo",
}

func tour(ctx context.Context) error {
	for _, line := range tourCommands {
		fmt.Printf("\n$ %s\n", line)
		words := strings.Fields(line)
		if err := attached(exec.CommandContext(ctx, words[0], words[1:]...)).Run(); err != nil {
			return fmt.Errorf("%s: %w", line, err)
		}
	}
	fmt.Println("\nTo try it yourself: make demo-shell")
	return nil
}

func attached(cmd *exec.Cmd) *exec.Cmd {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}
