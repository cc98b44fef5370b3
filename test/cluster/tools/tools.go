// Package tools provides the programs that the test cluster is made of.
package tools

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/kubectl-operator/kubectl-operator/test/internal/cache"
)

// Paths says where each program is.
type Paths struct {
	Etcd              string
	APIServer         string
	ControllerManager string
	Kubectl           string
	OLM               string
	Catalog           string
	PackageServer     string
	OPM               string
	// OLMCRDs is a directory with one CRD in each file.
	OLMCRDs string
}

// OLMv1 is provided on its own, so that whoever needs only OLM v0 does not wait for it.
type OLMv1 struct{ Catalogd, OperatorController Release }

// Release is one program of OLM v1.
type Release struct {
	Program, Version string
	// Manifests is a directory with a file for each way to install that version.
	Manifests string
}

// Provide returns the programs, first fetching or compiling those that the
// user's cache lacks. It writes to progress only when there is such work.
func Provide(ctx context.Context, progress io.Writer) (Paths, error) {
	kubernetes, err := provideKubernetes(ctx, progress)
	if err != nil {
		return Paths{}, err
	}
	etcd, err := etcdModule.provide(ctx, progress)
	if err != nil {
		return Paths{}, err
	}
	olm, err := olmModule.provide(ctx, progress)
	if err != nil {
		return Paths{}, err
	}
	return Paths{
		Etcd:              filepath.Join(etcd, "server"),
		APIServer:         filepath.Join(kubernetes, "kube-apiserver"),
		ControllerManager: filepath.Join(kubernetes, "kube-controller-manager"),
		Kubectl:           filepath.Join(kubernetes, "kubectl"),
		OLM:               filepath.Join(olm, "olm"),
		Catalog:           filepath.Join(olm, "catalog"),
		PackageServer:     filepath.Join(olm, "package-server"),
		OPM:               filepath.Join(olm, "opm"),
		OLMCRDs:           filepath.Join(olm, crdsDir),
	}, nil
}

// ProvideOLMv1 is Provide for the programs of OLM v1.
func ProvideOLMv1(ctx context.Context, progress io.Writer) (v1 OLMv1, err error) {
	if v1.Catalogd, err = catalogdModule.release(ctx, progress); err == nil {
		v1.OperatorController, err = operatorControllerModule.release(ctx, progress)
	}
	return v1, err
}

// Kubectl returns kubectl alone, for use with an existing cluster.
func Kubectl(ctx context.Context, progress io.Writer) (string, error) {
	if path, err := exec.LookPath("kubectl"); err == nil {
		return path, nil
	}
	dir, err := provideKubernetes(ctx, progress)
	return filepath.Join(dir, "kubectl"), err
}

// cached is cache.Dir with a running account of the wait.
func cached(ctx context.Context, progress io.Writer, key, activity string, fill func(dir string) error) (string, error) {
	return cache.Dir(ctx, key, func(dir string) error {
		fmt.Fprintf(progress, "%s (first run only)\n", activity)
		started := time.Now()
		result := make(chan error)
		go func() { result <- fill(dir) }()
		ticks := time.Tick(30 * time.Second)
		for {
			select {
			case <-ticks:
				fmt.Fprintf(progress, "  still at it after %s\n", time.Since(started).Round(time.Second))
			case err := <-result:
				if err == nil {
					fmt.Fprintf(progress, "  done in %s\n", time.Since(started).Round(time.Second))
				}
				return err
			}
		}
	})
}

func run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
