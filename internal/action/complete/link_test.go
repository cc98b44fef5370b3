package complete_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/action/complete"
)

var _ = Describe("The completer's link", func() {
	var root, bin, running, path string

	// release lays the plugin out as krew does.
	release := func(version string) string {
		binary := filepath.Join(root, "store", version, complete.PluginName)
		Expect(os.MkdirAll(filepath.Dir(binary), 0o700)).To(Succeed())
		Expect(os.WriteFile(binary, []byte(version), 0o700)).To(Succeed())
		Expect(os.RemoveAll(filepath.Join(bin, complete.PluginName))).To(Succeed())
		Expect(os.Symlink(binary, filepath.Join(bin, complete.PluginName))).To(Succeed())
		return binary
	}
	plan := func(dir string) complete.Link {
		link, err := complete.PlanLink(dir, running)
		Expect(err).NotTo(HaveOccurred())
		return link
	}

	BeforeEach(func() {
		root, bin = GinkgoT().TempDir(), GinkgoT().TempDir()
		running, path = release("v1"), filepath.Join(bin, complete.CompleterName)
		GinkgoT().Setenv("PATH", bin)
	})

	It("follows an upgrade, wherever it is, and can be made again and removed", func() {
		beside, elsewhere := plan(""), plan(filepath.Join(root, "new"))
		Expect(elsewhere.Create()).To(BeTrue())
		Expect(elsewhere.IsFound()).To(BeFalse())
		Expect(beside.Create()).To(BeTrue())
		Expect(beside.Create()).To(BeFalse())
		Expect(beside.IsFound()).To(BeTrue())

		release("v2")
		Expect(os.ReadFile(path)).To(BeEquivalentTo("v2"))
		Expect(os.ReadFile(elsewhere.Path)).To(BeEquivalentTo("v2"))

		Expect(complete.RemoveLinks("")).To(ConsistOf(path))
		Expect(complete.RemoveLinks("")).To(BeEmpty())
		Expect(filepath.Join(bin, complete.PluginName)).To(BeAnExistingFile())
	})

	It("replaces a link to a release that is gone", func() {
		Expect(os.Symlink(filepath.Join(root, "store", "v0", complete.PluginName), path)).To(Succeed())
		Expect(plan("").Create()).To(BeTrue())
		Expect(os.ReadFile(path)).To(BeEquivalentTo("v1"))
	})

	It("leaves the user's own file alone", func() {
		Expect(os.WriteFile(path, []byte("mine"), 0o700)).To(Succeed())
		Expect(plan("").Create()).Error().To(MatchError(ContainSubstring("is not a link")))
		Expect(complete.RemoveLinks("")).Error().To(MatchError(ContainSubstring("is not a link")))
		Expect(os.ReadFile(path)).To(BeEquivalentTo("mine"))
	})

	It("never leads to another program, or to none", func() {
		release("other")
		Expect(complete.PlanLink("", running)).Error().To(MatchError(ContainSubstring("is not this program")))
		GinkgoT().Setenv("PATH", root)
		Expect(complete.PlanLink("", running)).Error().To(MatchError(ContainSubstring("is not on PATH")))
	})
})
