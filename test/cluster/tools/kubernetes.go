package tools

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const condaKubernetesVersion = "1.34.3"

var kubernetesModule = module{name: "kubernetes", upstream: "k8s.io/kubernetes", stamp: stampKubernetes}

// provideKubernetes prefers conda-forge's build, which takes seconds to get.
func provideKubernetes(ctx context.Context, progress io.Writer) (string, error) {
	if _, err := exec.LookPath("micromamba"); err == nil {
		dir, err := fetchKubernetes(ctx, progress)
		if err == nil || ctx.Err() != nil {
			return dir, err
		}
		fmt.Fprintf(progress, "Falling back to compiling Kubernetes: %v\n", err)
	}
	return kubernetesModule.provide(ctx, progress)
}

func fetchKubernetes(ctx context.Context, progress io.Writer) (string, error) {
	activity := "Fetching Kubernetes " + condaKubernetesVersion + " from conda-forge"
	return cached(ctx, progress, "kubernetes-conda-"+condaKubernetesVersion, activity, func(dir string) error {
		prefix := filepath.Join(dir, "env")
		err := run(ctx, dir, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge",
			"kubernetes-server="+condaKubernetesVersion, "kubernetes-client="+condaKubernetesVersion)
		if err != nil {
			return err
		}
		for _, program := range []string{"kube-apiserver", "kube-controller-manager", "kubectl"} {
			link := filepath.Join(dir, program)
			if err := os.Symlink(filepath.Join("env", "bin", program), link); err != nil {
				return err
			}
			if err := run(ctx, dir, link, "--help"); err != nil {
				return err
			}
		}
		return nil
	})
}

// stampKubernetes is needed because an unstamped server calls itself v0.0.0,
// which fails every minKubeVersion.
func stampKubernetes(version string) string {
	parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
	return fmt.Sprintf("-X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s",
		"k8s.io/component-base/version", version, parts[0], parts[1])
}
