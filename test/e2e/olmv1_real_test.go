package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

var _ = Describe("real operators under OLM v1", Label("olmv1", "real"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewV1Scenario() })
	expectRemoved := func(pkg string) {
		GinkgoHelper()
		Expect(runV1(s, "uninstall", pkg, "--yes")).To(Pass())
		Expect(remainsOf(s, pkg)).To(BeEmpty())
	}

	It("cockroachdb installs with generated permissions, upgrades and uninstalls", func() {
		s.Serve(RealData().Package("cockroachdb", "5.0.3", "5.0.4", "6.0.0"))
		Expect(runV1(s, "install", "cockroachdb", "-v", "5.0.3", "-n", s.Namespace, "--yes")).To(Pass())
		expectExtension(s, "cockroachdb", "5.0.3")
		Expect(runV1(s, "create", "operand", "cockroachdb", "Cockroachdb")).To(Pass())

		Expect(runV1(s, "upgrade", "cockroachdb", "--yes")).To(Pass())
		expectExtension(s, "cockroachdb", "6.0.0")
		Expect(runV1(s, "list-operands", "cockroachdb", "--no-headers").Rows()).To(HaveLen(1))
		expectRemoved("cockroachdb")
	})

	It("argocd-operator installs with generated permissions, upgrades and uninstalls", func() {
		s.Serve(RealData().Package("argocd-operator", "0.5.0", "0.6.0", "0.7.0", "0.8.0"))
		Expect(runV1(s, "install", "argocd-operator", "-v", "0.8.0", "--yes")).To(FailWith("webhooks", "cert-manager"))
		Expect(runV1(s, "install", "argocd-operator", "-v", "0.5.x", "-n", s.Namespace, "--yes")).To(Pass())
		expectExtension(s, "argocd-operator", "0.5.0")

		Expect(runV1(s, "upgrade", "argocd-operator", "-v", "0.7.0", "--crd-upgrade-safety-enforcement", "None", "--yes")).To(Pass(Stderr("0.5.0 → 0.6.0 → 0.7.0")))
		expectExtension(s, "argocd-operator", "0.7.0")
		expectRemoved("argocd-operator")
	})
})
