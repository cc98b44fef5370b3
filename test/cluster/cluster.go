// Package cluster starts a real Kubernetes control plane with real OLM, as plain
// processes in a sandbox. Only the node is a stand-in.
//
// A program that calls Start must call RunIfSandboxed before anything else.
package cluster

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/node"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/sandbox"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/tools"
	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

// Cluster is a running cluster. It ends with Stop, or with this process.
type Cluster struct {
	config controlplane.Config
	// undo lists what Stop does, last first.
	undo []func()
}

// Prepare checks that this system can run a cluster, and provides its programs.
// Start does the same, so this is only for showing the wait elsewhere.
func Prepare(ctx context.Context, progress io.Writer) (tools.Paths, error) {
	if err := sandbox.Supported(); err != nil {
		return tools.Paths{}, err
	}
	return tools.Provide(ctx, progress)
}

// Start returns a cluster on which OLM is ready. Ending ctx only gives up the start.
func Start(ctx context.Context, progress io.Writer) (*Cluster, error) {
	paths, err := Prepare(ctx, progress)
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: controlplane.Config{Tools: paths}}
	if err := c.start(ctx); err != nil {
		c.Stop()
		return nil, fmt.Errorf("starting the test cluster: %w", err)
	}
	return c, nil
}

// Kubeconfig is the path of the administrator's kubeconfig.
func (c *Cluster) Kubeconfig() string { return c.config.Kubeconfig() }

// Registry is the host and port of an image registry that speaks plain HTTP.
// The address holds both on this machine and in the cluster.
func (c *Cluster) Registry() string { return c.config.Registry }

// Kubectl is the path of a kubectl of the cluster's version.
func (c *Cluster) Kubectl() string { return c.config.Tools.Kubectl }

// AddProgram puts a program where the node expects that of one of OLM v1's Deployments.
func (c *Cluster) AddProgram(deployment, path string) error {
	return os.Symlink(path, c.config.Program(deployment))
}

// RefreshGarbageCollector restarts the controller manager, which would otherwise
// take half a minute to notice that an API has come.
func (c *Cluster) RefreshGarbageCollector() error {
	conn, err := net.Dial("unix", c.config.RestartSocket())
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.Copy(io.Discard, conn)
	return err
}

// Dir holds a log for each of the cluster's programs.
func (c *Cluster) Dir() string { return c.config.Dir }

// Stop ends every process of the cluster and removes its files.
func (c *Cluster) Stop() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
	c.undo = nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.config.Dir, err = os.MkdirTemp("", "test-cluster-"); err != nil {
		return err
	}
	c.undo = append(c.undo, func() { os.RemoveAll(c.config.Dir) })

	if err := c.serveRegistry(); err != nil {
		return err
	}
	api, err := relay.Start("tcp", "127.0.0.1:0", relay.To("unix", c.config.APISocket()))
	if err != nil {
		return err
	}
	c.undo = append(c.undo, func() { api.Close() })
	c.config.APIServer = api.Addr().String()
	return c.startSandbox(ctx)
}

// startSandbox runs this very program again, where RunIfSandboxed takes over.
func (c *Cluster) startSandbox(ctx context.Context) error {
	config, err := json.Marshal(c.config)
	if err != nil {
		return err
	}
	log, err := os.Create(c.config.Log("node"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command("/proc/self/exe")
	cmd.Args[0], cmd.Env, cmd.Stderr = "test-cluster", []string{configVariable + "=" + string(config)}, log
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := sandbox.Start(cmd); err != nil {
		return err
	}
	c.undo = append(c.undo, func() {
		lifeline.Close()
		_ = cmd.Wait() // A failure was reported when it happened.
	})

	defer context.AfterFunc(ctx, func() { lifeline.Close() })()
	report := bufio.NewReader(stdout)
	line, _ := report.ReadString('\n')
	if line == readyLine {
		return nil
	}
	rest, _ := io.ReadAll(report)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if line == "" {
		return errors.New("the sandbox ended without a reason:\n" + node.Tail(log.Name()))
	}
	return errors.New(line + string(rest))
}

// LogTail returns the end of a program's log.
func (c *Cluster) LogTail(program string) string { return node.Tail(c.config.Log(program)) }
