// Command kubectl-operator manages the operators of the Operator Lifecycle Manager.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubectl-operator/kubectl-operator/internal/cmd"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	_ "github.com/kubectl-operator/kubectl-operator/internal/startup"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitFaultFound  = 3
	exitInterrupted = 130
)

func main() {
	// The libraries log what they also return as errors, or recover from.
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())

	args, completing := cmd.Arguments(os.Args)
	if completing {
		keepQuiet()
	}
	ctx := interruptible()
	screen := ui.New(os.Stdin, os.Stdout, os.Stderr)
	root := cmd.NewRoot(screen)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	switch err = cmp.Or(err, screen.Err()); {
	case errors.Is(err, cmd.ErrFaultFound):
		os.Exit(exitFaultFound)
	case err != nil:
		screen.Error(err)
		os.Exit(exitCode(ctx, err))
	}
}

// keepQuiet takes the terminal away from libraries and credential plugins, which would prompt on it.
func keepQuiet() {
	if null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0); err == nil {
		os.Stdin, os.Stderr = null, null
	}
	leaveTerminal()
}

// interruptible returns a context that the first signal cancels. A second one kills the process.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(plan.ErrInterrupted)
	}()
	return ctx
}

func exitCode(ctx context.Context, err error) int {
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if errors.As(err, new(*cmd.UsageError)) {
		return exitUsage
	}
	return exitFailure
}
