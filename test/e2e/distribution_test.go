package e2e_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/tools"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
	"github.com/kubectl-operator/kubectl-operator/test/internal/repo"
)

// checkout is a clone of the last commit. Its programs run with the caller's
// environment, and so with Go's caches.
type checkout string

func cloneRepository(ctx context.Context) checkout {
	GinkgoHelper()
	root, err := repo.Root()
	Expect(err).NotTo(HaveOccurred())
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		Skip("needs a Git repository to clone")
	}
	clone := checkout(GinkgoT().TempDir())
	clone.run(ctx, "git", "clone", "--quiet", "--no-tags", "file://"+root, ".")
	return clone
}

func (c checkout) run(ctx context.Context, program string, args ...string) string {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = string(c)
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s\n%s", cmd, output)
	return strings.TrimSpace(string(output))
}

func (c checkout) path(name string) string { return filepath.Join(string(c), name) }

var _ = Describe("distribution", Label("distribution"), func() {
	It("installs from a clone with make, and from a release archive with krew", func(ctx context.Context) {
		const tag = "v9.8.7"
		clone := cloneRepository(ctx)
		clone.run(ctx, "git", "update-ref", "refs/tags/"+tag, "HEAD")
		commit := clone.run(ctx, "git", "rev-parse", "HEAD")
		committed, err := time.Parse(time.RFC3339, clone.run(ctx, "git", "log", "-1", "--no-show-signature", "--format=%cI"))
		Expect(err).NotTo(HaveOccurred())
		snapshot := tag + "-SNAPSHOT-" + clone.run(ctx, "git", "rev-parse", "--short", "HEAD")

		s := NewScenario()
		first, second := s.Package("first").Channel("stable", "1.0.0"), s.Package("second").Channel("stable", "1.0.0")
		s.Publish(first, second)
		// userOf has no plugin on PATH but the one in dir.
		userOf := func(dir string) *Scenario {
			return s.WithEnv("PATH=" + dir + string(os.PathListSeparator) + filepath.Dir(KubectlPath()))
		}
		expectWorking := func(user *Scenario, version string, app *fixture.PackageBuilder) {
			GinkgoHelper()
			Expect(user.WithEnv("KUBECONFIG=").Kubectl("operator", "version")).To(Pass(StderrShould(BeEmpty()), Stdout(
				fmt.Sprintf(`version.Info{GitVersion:%q, GitCommit:%q, GitCommitTime:%q, GitTreeState:"clean", `, version, commit, committed.UTC().Format(time.RFC3339)),
				fmt.Sprintf(`Platform:"%s/%s"}`, runtime.GOOS, runtime.GOARCH))))
			Expect(user.Kubectl("operator", "install", app.Name)).To(Pass(Stdout(resultLine(app, "installed", "1.0.0"))))
		}

		By("make install")
		bin := filepath.Join(s.Home, "my programs")
		Expect(clone.run(ctx, "make", "install", "BINDIR="+bin)).To(ContainSubstring(bin + " is on your PATH"))
		expectWorking(userOf(bin), tag, first)

		By("make release-snapshot")
		clone.run(ctx, "make", "release-snapshot", "TARGETS="+runtime.GOOS+"_"+runtime.GOARCH)
		archive := fmt.Sprintf("kubectl-operator_%s_%s_%s.tar.gz", snapshot, runtime.GOOS, runtime.GOARCH)
		content, err := os.ReadFile(clone.path("dist/" + archive))
		Expect(err).NotTo(HaveOccurred())
		Expect(os.ReadFile(clone.path("dist/checksums.txt"))).To(BeEquivalentTo(fmt.Sprintf("%x  %s\n", sha256.Sum256(content), archive)))

		By("krew install")
		krew, err := tools.Krew(ctx, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		user := userOf(filepath.Join(s.Home, ".krew", "bin")).WithEnv("KREW_NO_UPGRADE_CHECK=1")
		Expect(user.StartProgram(krew, "install", "--manifest", clone.path("dist/krew/operator.yaml"), "--archive", clone.path("dist/"+archive)).Wait()).
			To(Pass(Stderr("Installed plugin: operator", "kubectl operator completion install")))
		Expect(filepath.Join(s.Home, ".krew", "store", "operator", snapshot, "LICENSE")).To(BeARegularFile())
		expectWorking(user, snapshot, second)
		expectRunning(s, first.CSV("1.0.0"), second.CSV("1.0.0"))

		By("following krew's caveats")
		Expect(user.Kubectl("operator", "completion", "install")).To(Pass())
		Expect(user.Kubectl("__complete", "operator", "upgrade", "sec")).To(Pass(Stdout(second.Name)))
		Expect(user.Kubectl("operator", "completion", "uninstall")).To(Pass())
		Expect(os.ReadDir(filepath.Join(s.Home, ".krew", "bin"))).To(ConsistOf(HaveField("Name()", "kubectl-operator")))
	})
})
