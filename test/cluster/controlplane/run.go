package controlplane

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/node"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/sandbox"
	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

// startTimeout allows for several clusters starting at once on a small machine.
const startTimeout = 4 * time.Minute

type controlPlane struct {
	Config
	// fail ends the cluster with a reason.
	fail      context.CancelCauseFunc
	ca        []byte
	clientset kubernetes.Interface
	client    client.Client
}

// Run starts the cluster, calls ready, and returns when ctx ends or a part
// of the cluster fails. It must run as the first process of a sandbox.
func Run(ctx context.Context, config Config, ready func()) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	c := &controlPlane{Config: config, fail: fail}
	if err := sandbox.Furnish(); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{
		c.bridge, c.writeCredentials, c.connect, c.startAPIServer, c.installCRDs, c.superviseControllerManager, c.startNode, c.installOLM,
	} {
		if err := step(ctx); err != nil {
			fail(err)
			return context.Cause(ctx)
		}
	}
	ready()
	<-ctx.Done()
	return context.Cause(ctx)
}

// bridge gives the registry the same address inside as outside, so that one
// image reference works in both places.
func (c *controlPlane) bridge(context.Context) error {
	if _, err := relay.Start("tcp", c.Registry, relay.To("unix", c.RegistrySocket())); err != nil {
		return err
	}
	_, err := relay.Start("unix", c.APISocket(), relay.To("tcp", apiAddress))
	return err
}

func (c *controlPlane) connect(context.Context) error {
	config, err := clientcmd.BuildConfigFromFlags("", systemKubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	if c.clientset, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	c.client, err = client.New(config, client.Options{})
	return err
}

func (c *controlPlane) startNode(ctx context.Context) error {
	certificate, err := tls.LoadX509KeyPair(servingCert, servingKey)
	if err != nil {
		return err
	}
	programs := c.olmPrograms()
	maps.Copy(programs, c.olmV1Programs())
	return node.Start(ctx, node.Config{
		Client:      c.clientset,
		IP:          sandbox.NodeIP,
		PodRange:    netip.MustParsePrefix(sandbox.PodRange),
		Certificate: certificate,
		Registry:    c.Registry,
		WorkDir:     filepath.Join(stateDir, "pods"),
		OPM:         c.Tools.OPM,
		Programs:    programs,
		Env: []string{
			"KUBECONFIG=" + systemKubeconfig,
			"KUBERNETES_SERVICE_HOST=" + sandbox.NodeIP,
			"KUBERNETES_SERVICE_PORT=" + apiPort,
		},
	})
}

// start runs a program that the cluster cannot do without, until ctx ends.
func (c *controlPlane) start(ctx context.Context, name, program string, args ...string) error {
	output, err := os.Create(c.Log(name))
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = stateDir, output, output
	// The user's proxy and etcd settings must not reach the cluster.
	cmd.Env = []string{"HOME=" + stateDir}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		if err := cmd.Wait(); ctx.Err() == nil {
			c.fail(fmt.Errorf("%s ended (%v); its log ends:\n%s", name, err, node.Tail(c.Log(name)))) //nolint:errorlint // It may be nil.
		}
	}()
	return nil
}

// await retries attempt until it succeeds. A timeout shows the program's log.
func (c *controlPlane) await(ctx context.Context, program string, attempt func() error) error {
	deadline := time.After(startTimeout)
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-deadline:
			return fmt.Errorf("waiting for %s: %w; its log ends:\n%s", program, err, node.Tail(c.Log(program)))
		case <-time.After(200 * time.Millisecond):
		}
	}
}
