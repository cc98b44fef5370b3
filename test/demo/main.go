// Command demo shows the plugin on the test cluster, or opens a shell there.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/olmv1"
)

func main() {
	cluster.RunIfSandboxed()
	// Without a logger, a client that is made after 30 seconds prints a stack trace.
	ctrllog.SetLogger(logr.Discard())

	pluginDir := flag.String("plugin-dir", "bin", "directory that holds kubectl-operator")
	shell := flag.Bool("shell", false, "open a shell instead of running the tour")
	realPackages := flag.Bool("real", false, "also serve the real packages of E2E_DATA")
	flag.Parse()

	if err := run(*pluginDir, *shell, *realPackages); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(pluginDir string, shell, realPackages bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	if _, err := cluster.Prepare(ctx, os.Stderr); err != nil {
		return err
	}
	started := time.Now()
	fmt.Fprintln(os.Stderr, "Starting Kubernetes and OLM")
	c, err := cluster.Start(ctx, os.Stderr)
	if err != nil {
		return err
	}
	defer c.Stop()
	// The tour does without OLM v1, and so without the wait for its first compilation.
	if shell {
		if _, err := olmv1.Install(ctx, c); err != nil {
			return err
		}
	}
	if err := useCluster(c, pluginDir); err != nil {
		return err
	}
	if err := publishCatalogs(ctx, c, realPackages, shell); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Ready in %s\n", time.Since(started).Round(time.Second))

	if shell {
		return openShell(c)
	}
	return tour(ctx)
}

// useCluster points every command that this process starts at the cluster.
func useCluster(c *cluster.Cluster, pluginDir string) error {
	pluginDir, err := filepath.Abs(pluginDir)
	if err != nil {
		return err
	}
	for name, value := range map[string]string{
		"PATH":         strings.Join([]string{pluginDir, filepath.Dir(c.Kubectl()), os.Getenv("PATH")}, string(os.PathListSeparator)),
		"KUBECONFIG":   c.Kubeconfig(),
		"KUBECACHEDIR": filepath.Join(c.Dir(), "kubectl-cache"),
		"REGISTRY":     c.Registry(),
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}
