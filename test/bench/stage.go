package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	"github.com/kubectl-operator/kubectl-operator/test/cluster"
	"github.com/kubectl-operator/kubectl-operator/test/cluster/controlplane"
)

const roundTrip = 50 * time.Millisecond

// A stage is the test cluster, with whatever the rows so far have needed.
type stage struct {
	options
	cluster *cluster.Cluster
	client  client.WithWatch
	distant *bridge.Bridge
	home    string
	// ours is the installed plugin.
	ours   string
	staged map[string]error
	images map[string]image
}

func newStage(ctx context.Context, opts options) (*stage, error) {
	log.Print("Starting Kubernetes and OLM")
	c, err := cluster.Start(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	s := &stage{options: opts, cluster: c, home: filepath.Join(c.Dir(), "home"), staged: map[string]error{}, images: map[string]image{}}
	if err := errors.Join(s.connect(), s.installPrograms()); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) connect() error {
	config, err := clientcmd.BuildConfigFromFlags("", s.cluster.Kubeconfig())
	if err != nil {
		return err
	}
	if s.client, err = kube.Connect(config); err != nil {
		return err
	}
	if s.distant, err = bridge.Distant(config, roundTrip); err != nil {
		return err
	}
	return s.distant.WriteKubeconfig(s.cluster.Kubeconfig(), s.kubeconfig(true))
}

// installPrograms copies both plugins, as installing them does. Resident memory counts
// more of a file that a linker has just written, since Linux maps it in larger pieces.
func (s *stage) installPrograms() (err error) {
	if s.ours, err = s.install(filepath.Join(s.bin, "kubectl-operator"), "ours"); err == nil && s.peer != "" {
		s.peer, err = s.install(s.peer, "peer")
	}
	return err
}

func (s *stage) install(program, dir string) (string, error) {
	dir = filepath.Join(s.home, dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	installed := filepath.Join(dir, "kubectl-operator")
	if output, err := exec.Command("install", program, installed).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return installed, nil
}

func (s *stage) close() {
	if s.distant != nil {
		s.distant.Close()
	}
	s.cluster.Stop()
}

func (s *stage) kubeconfig(distant bool) string {
	if distant {
		return filepath.Join(s.home, "distant")
	}
	return s.cluster.Kubeconfig()
}

// once sets something up the first time that it is needed.
func (s *stage) once(what string, setUp func() error) error {
	if _, tried := s.staged[what]; !tried {
		log.Print("Setting up ", what)
		if s.staged[what] = setUp(); s.staged[what] != nil {
			s.staged[what] = fmt.Errorf("setting up %s: %w", what, s.staged[what])
		}
	}
	return s.staged[what]
}

func (s *stage) createNamespace(ctx context.Context, name string) error {
	return s.client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

// countRequests returns how many requests work caused, leaving out those for further pages.
func (s *stage) countRequests(work func() error) (count int, err error) {
	before, err := s.cluster.Requests(controlplane.AdminUser)
	if err = errors.Join(err, work()); err != nil {
		return 0, err
	}
	after, err := s.cluster.Requests(controlplane.AdminUser)
	if err != nil {
		return 0, err
	}
	for _, request := range after[len(before):] {
		if !strings.Contains(request.URI, "continue=") {
			count++
		}
	}
	return count, nil
}
