package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("olmv1 uninstall", Label("olmv1"), func() {
	var s *Scenario
	var widget fixture.CRDBuilder
	var app *fixture.PackageBuilder
	BeforeEach(func() {
		s = NewV1Scenario()
		widget = s.CRD("Widget")
		app = s.Package("app", fixture.Owns(widget), fixture.ConfigMap("settings")).Channel("stable", "0.9.0", "1.0.0", "1.1.0").
			Version("0.9.0", fixture.Manifest(`{apiVersion: v1, kind: Service, metadata: {name: portless}}`))
		s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-y")).To(Pass())
	})

	It("destroys operands only with consent, while the operator runs, and returns when all is gone", func() {
		data := s.CreateOperand(widget, "data", `{size: 3}`, "example.com/cleanup")
		Expect(runV1(s, "uninstall", app.Name)).To(FailWith("Widget "+s.Namespace+"/data", "--keep-crds", "--yes"))
		Expect(runV1(s, "delete", "extension", app.Name, "--dry-run", "All")).To(Pass(StdoutShould(Equal(extensionLine(app.Name, "deleted (dry run)")))))
		Expect(s.Exists(data)).To(BeTrue())
		Expect(data.GetDeletionTimestamp()).To(BeNil())

		uninstall := s.Start("olmv1", "uninstall", app.Name, "--yes").AwaitOutput("\nWait until the operands")
		expectExtension(s, app.Name, "1.1.0")
		newcomer := s.CreateOperand(widget, "newcomer", `{}`)
		s.Update(data, func() { data.SetFinalizers(nil) })
		Expect(uninstall.Wait()).To(FailWith("have appeared since", "newcomer"))
		Expect(s.Exists(newcomer)).To(BeTrue())
		expectExtension(s, app.Name, "1.1.0")

		Expect(runV1(s, "uninstall", app.Name, "--yes")).To(Pass(Stdout(`widget "newcomer" deleted`, extensionLine(app.Name, "deleted"), fmt.Sprintf("deleted operator %q", app.Name))))
		Expect(s.Extension(app.Name)).To(BeNil())
		Expect(remainsOf(s, app.Name)).To(BeEmpty())
		Expect(runV1(s, "uninstall", app.Name)).To(FailWith("is not installed"))
		Expect(runV1(s, "uninstall", app.Name, "--ignore-not-found")).To(Pass())
	})

	It("keeps CRDs and data for a later install, of any version and under any name, even if that fails", func() {
		data := s.CreateOperand(widget, "data", `{size: 3}`)
		onlyTheCRD := ConsistOf(HaveSuffix("/" + widget.Name()))
		Expect(runV1(s, "uninstall", app.Name, "--keep-crds", "--wait=false")).To(Pass())
		Expect(runV1(s, "uninstall", app.Name, "--keep-crds")).To(Pass(Stderr("Keep CustomResourceDefinition " + widget.Name())))
		Expect(remainsOf(s, app.Name)).To(onlyTheCRD)
		Expect(runV1(s, "uninstall", app.Name, "--yes")).To(Pass(Stderr("kept before")))
		Expect(runV1(s, "list-operands", app.Name)).To(Pass(Stdout("data")))

		Expect(runV1(s, "install", app.Name, "-v", "0.9.0", "-y")).To(FailWith("portless", "Clean up"))
		Expect(remainsOf(s, app.Name)).To(onlyTheCRD)

		other := s.Name("other")
		Expect(runV1(s, "install", "extension", other, "-p", app.Name, "-n", s.Namespace, "-v", "1.0.0", "-y")).To(Pass(Stderr("takes over CRD " + widget.Name())))
		expectExtension(s, other, "1.0.0")
		Expect(s.Exists(data)).To(BeTrue())
		Expect(runV1(s, "uninstall", app.Name)).To(FailWith("Widget "+s.Namespace+"/data", "--yes"))
	})
})
