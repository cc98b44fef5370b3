package tools

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kubectl-operator/kubectl-operator/test/internal/cache"
	"github.com/kubectl-operator/kubectl-operator/test/internal/repo"
)

const (
	crdsDir       = "crds"
	olmV1Upstream = "github.com/operator-framework/operator-controller"
)

// module is a directory under test/tools whose go.mod lists programs as tools.
type module struct {
	name string
	// upstream is the requirement that gives the programs their version.
	upstream string
	// crds is the directory of upstream with its CRDs, to keep beside the programs.
	crds string
	// stamp returns linker flags that tell the programs their version.
	stamp func(version string) string
}

var (
	etcdModule = module{name: "etcd", upstream: "go.etcd.io/etcd/server/v3"}
	olmModule  = module{
		name:     "olm",
		upstream: "github.com/operator-framework/operator-lifecycle-manager",
		crds:     "deploy/chart/crds",
	}
	catalogdModule           = module{name: "catalogd", upstream: olmV1Upstream, crds: "manifests"}
	operatorControllerModule = module{name: "operator-controller", upstream: olmV1Upstream, crds: "manifests"}
)

// provide returns a directory that holds the module's compiled programs.
func (m module) provide(ctx context.Context, progress io.Writer) (string, error) {
	goMod, version, err := m.locate()
	if err != nil {
		return "", err
	}
	source := filepath.Dir(goMod)
	key, err := cache.Key(m.name+"-"+version, goMod)
	if err != nil {
		return "", err
	}
	activity := fmt.Sprintf("Compiling %s %s, which can take several minutes", m.name, version)
	return cached(ctx, progress, key, activity, func(dir string) error {
		ldflags := "-s -w"
		if m.stamp != nil {
			ldflags += " " + m.stamp(version)
		}
		err := run(ctx, source, "go", "build", "-trimpath", "-tags", "containers_image_openpgp",
			"-ldflags", ldflags, "-o", dir+string(filepath.Separator), "tool")
		if err != nil || m.crds == "" {
			return err
		}
		return m.copyCRDs(ctx, source, filepath.Join(dir, crdsDir))
	})
}

// release provides a module with one program of the same name.
func (m module) release(ctx context.Context, progress io.Writer) (Release, error) {
	dir, err := m.provide(ctx, progress)
	if err != nil {
		return Release{}, err
	}
	_, version, err := m.locate()
	return Release{Program: filepath.Join(dir, m.name), Version: version, Manifests: filepath.Join(dir, crdsDir)}, err
}

// locate returns the module's go.mod, and the version of upstream in it.
func (m module) locate() (goMod, version string, err error) {
	root, err := repo.Root()
	if err != nil {
		return "", "", err
	}
	goMod = filepath.Join(root, "test", "tools", m.name, "go.mod")
	content, err := os.ReadFile(goMod)
	if err != nil {
		return "", "", err
	}
	file, err := modfile.Parse(goMod, content, nil)
	if err != nil {
		return "", "", err
	}
	i := slices.IndexFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == m.upstream })
	if i < 0 {
		return "", "", fmt.Errorf("%s does not require %s", goMod, m.upstream)
	}
	return goMod, file.Require[i].Mod.Version, nil
}

func (m module) copyCRDs(ctx context.Context, source, to string) error {
	list := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", m.upstream)
	list.Dir = source
	dir, err := list.Output()
	if err != nil {
		return fmt.Errorf("locating %s: %w", m.upstream, err)
	}
	return os.CopyFS(to, os.DirFS(filepath.Join(strings.TrimSpace(string(dir)), m.crds)))
}
