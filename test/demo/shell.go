package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
)

func openShell(c *cluster.Cluster) error {
	fmt.Fprintf(os.Stderr, `
This shell is on the demo cluster, which ends when you leave it. Try:
  %s
  kubectl operator olmv1 install waxseal
From another terminal: export KUBECONFIG=%s
Logs are in %s, and $REGISTRY takes images.

`, tourCommands[0], c.Kubeconfig(), c.Dir())

	// Ctrl-C is meant for the command in the shell, and must not end the cluster.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err := attached(exec.CommandContext(ctx, cmp.Or(os.Getenv("SHELL"), "sh"))).Run()

	// A script's exit status matters; that of the last command typed does not.
	if _, exited := errors.AsType[*exec.ExitError](err); exited && term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return err
}
