package cmd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// env is what every command shares.
type env struct {
	ui         *ui.UI
	connection *kube.Flags
	timeout    time.Duration
}

// onCluster connects, and runs work under --timeout. Only commands that call
// it need a kubeconfig.
func (e *env) onCluster(cmd *cobra.Command, work func(context.Context, *kube.Cluster) error) error {
	cluster, err := e.connection.Connect()
	if err != nil {
		return err
	}
	ctx, cancel := e.withTimeout(cmd.Context())
	defer cancel()
	return explain(ctx, cmd, cluster, work(ctx, cluster))
}

func (e *env) forContext(name string) *env {
	connection := e.connection.ForContext(name)
	screen := e.ui.ForContext(name, connection.Selection)
	connection.Warnings = screen
	return &env{ui: screen, connection: connection, timeout: e.timeout}
}

func (e *env) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, e.timeout, fmt.Errorf("timed out after %s", e.timeout))
}

// explain adds advice to the failures that any command can meet.
func explain(ctx context.Context, cmd *cobra.Command, cluster *kube.Cluster, err error) error {
	switch {
	case errors.Is(err, ErrFaultFound):
		return err
	case err != nil && ctx.Err() != nil:
		return explainEnd(ctx, cluster, err)
	case errors.As(err, new(*url.Error)):
		return cluster.Unreachable(err)
	case apierrors.IsUnauthorized(err):
		return advice.On(err).Try("The cluster does not accept your credentials. Log in again.", advice.Kubectl("auth", "whoami"))
	case apierrors.IsForbidden(err):
		return advice.On(err).Try("See what you may do.", advice.Kubectl("auth", "can-i", "--list", "-n", cluster.Namespace))
	default:
		_, isV1 := pathOf(cmd)
		return diagnose.ExplainAbsence(ctx, cluster, isV1, err)
	}
}

// explainEnd puts Ctrl-C or the time limit ahead of whatever request they broke off.
func explainEnd(ctx context.Context, cluster *kube.Cluster, err error) error {
	cause := context.Cause(ctx)
	named, brokenOff := errors.Is(err, cause), errors.Is(err, ctx.Err())
	switch {
	case errors.Is(cause, plan.ErrInterrupted) && named:
		return err
	case errors.Is(cause, plan.ErrInterrupted):
		return cause
	case brokenOff && !named:
		return advice.Errorf("%w: %w", cause, err).Detail(cluster.Troubles()...).Try("Allow more time with --timeout.")
	default:
		return advice.On(err).Detail(cluster.Troubles()...)
	}
}

// namespaceOrAll returns the namespace to list in, which is empty under -A.
func namespaceOrAll(cluster *kube.Cluster, all bool) string {
	if all {
		return ""
	}
	return cluster.Namespace
}
