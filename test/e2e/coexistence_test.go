package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("OLM v0 beside an extension", Label("olmv1"), func() {
	It("is installed only when forced, and then keeps its CRDs and data through the extension's removal", func() {
		s := NewV1Scenario()
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.Disowns(widget))
		fork := s.Package("fork", fixture.Owns(widget)).Channel("stable", "0.9.0", "1.0.0").Version("0.9.0", fixture.Disowns(widget))
		s.Serve(app)
		s.Publish(app, fork)
		Expect(runV1(s, "install", app.Name, "-v", "1.0.0", "-y")).To(Pass())

		Expect(s.Run("install", app.Name)).To(FailWith("is already for package", "--keep-crds"))
		Expect(s.Run("install", fork.Name)).To(FailWith("both have CRD " + widget.Name()))
		Expect(s.Subscriptions()).To(BeEmpty())
		Expect(s.Run("install", fork.Name, "--install-mode", "OwnNamespace", "--version", "0.9.0")).To(Pass())
		Expect(s.Run("upgrade", fork.Name)).To(FailWith("both have CRD " + widget.Name()))
		Expect(s.Run("upgrade", fork.Name, "--skip-preflight=clash")).To(Pass())
		Expect(s.Run("uninstall", fork.Name, "-X", "--dry-run")).To(Pass(Stdout("OLM v1 extension " + app.Name + " also owns it")))

		data := s.CreateOperand(widget, "data", `{size: 3}`)
		shared := fork.CSV("1.0.0") + " in namespace " + s.Namespace + " also owns CRD " + widget.Name()
		Expect(runV1(s, "upgrade", app.Name, "-y")).To(FailWith("drops", shared))
		Expect(runV1(s, "uninstall", app.Name, "-y")).To(FailWith(shared, "--keep-crds"))
		expectExtension(s, app.Name, "1.0.0")

		Expect(runV1(s, "uninstall", app.Name, "--keep-crds")).To(Pass())
		Expect(s.Exists(data)).To(BeTrue())
		Expect(data.GetDeletionTimestamp()).To(BeNil())
		Expect(s.Run("wait", fork.Name)).To(Pass())

		Expect(s.Run("uninstall", fork.Name, "-X", "--yes")).To(Pass(Stdout(`widget "data" deleted`, widget.Name())))
		Expect(remainsOf(s, app.Name)).To(BeEmpty())
	})

	It("is spared by an update that cannot read the catalogs, and while it has no CSV", Label(StagesFaults), func() {
		s := NewV1Scenario()
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0", "2.0.0")
		fork := s.Package("fork", fixture.Owns(widget)).Channel("stable", "1.0.0")
		s.Serve(app)
		s.CreateExtension(app.Name, AtVersion("1.0.0"))
		s.AwaitExtension(app.Name, "1.0.0")
		s.InstallPinned(s.Publish(fork), fork.Name, fork.CSV("1.0.0"))

		resume := s.Pause(Catalogd)
		Expect(runV1(s, "upgrade", app.Name, "-v", "2.0.0", "-y")).To(FailWith("cannot tell whether", "also owns CRD "+widget.Name()))
		resume()

		Eventually(func() Result { return s.Kubectl("get", "crd", widget.Name(), "--show-labels") }).Should(Pass(Stdout("operators.coreos.com/" + fork.Name)))
		Expect(s.Kubectl("delete", "csv", fork.CSV("1.0.0"), "-n", s.Namespace)).To(Pass())
		Expect(runV1(s, "uninstall", app.Name, "-y")).To(FailWith("is labelled for the operator "+fork.Name, "--keep-crds"))
	})
})
