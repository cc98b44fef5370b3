package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("olmv1 upgrade", Label("olmv1"), func() {
	var s *Scenario
	var widget fixture.CRDBuilder
	BeforeEach(func() {
		s = NewV1Scenario()
		widget = s.CRD("Widget")
	})

	It("walks hop by hop, round a version that OLM v1 cannot install, and keeps the installer minimal", func() {
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0", "1.1.0", "1.2.0", "2.0.0", "2.1.0", "3.0.0").
			Version("1.1.0", fixture.ClusterPermissions(fixture.Rule("", "nodes", "get"))).
			Version("1.2.0", fixture.SkipRange("<1.2.0"), fixture.InstallModes(v1alpha1.InstallModeTypeOwnNamespace)).
			Version("2.0.0", fixture.Skips("1.1.0"), fixture.ClusterPermissions(fixture.Rule("", "secrets", "get"))).
			Version("3.0.0", fixture.RequiresPackage("base", ">=1.0.0"))
		s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-v", "1.0.0", "-y")).To(Pass())
		data := s.CreateOperand(widget, "data", `{size: 3}`)

		Expect(runV1(s, "list", "--outdated", "-o", "jsonpath={.items[0].newest}")).To(Pass(Stdout("3.0.0")))
		Expect(runV1(s, "upgrade", app.Name, "-v", "")).To(ExitWith(2, Stderr("is empty")))
		Expect(runV1(s, "upgrade", app.Name, "-y")).To(FailWith("has dependencies", "newest version that would work is 2.1.0"))
		Expect(runV1(s, "upgrade", app.Name, "-v", "2.x")).To(FailWith("1.0.0 → 1.1.0 → 2.0.0 → 2.1.0", "Allow secrets: get", "--yes"))
		Expect(runV1(s, "update", "extension", app.Name, "-v", "2.x", "--dry-run=All", "-o", "jsonpath={.spec.source.catalog.version}")).To(Pass(Stdout("2.x")))
		expectExtension(s, app.Name, "1.0.0")

		Expect(runV1(s, "upgrade", app.Name, "-v", "2.x", "-y")).To(Pass(Stderr("Wait until "+app.CSV("2.0.0")+" runs"), StdoutShould(Equal(extensionLine(app.Name, "updated")))))
		expectExtension(s, app.Name, "2.1.0")
		Expect(s.Extension(app.Name)).To(And(HaveField("Spec.Source.Catalog.Version", "2.x"), HaveField("ObjectMeta.Annotations", BeEmpty())))
		Expect(installerRules(s, app.Name)).NotTo(ContainElement(HaveField("Resources", ContainElement(BeElementOf("nodes", "secrets")))))
		Expect(s.Exists(data)).To(BeTrue())
		Expect(runV1(s, "upgrade", app.Name)).To(Pass(Stdout("unchanged"), Stderr(`3.0.0 is newer, and outside the version "2.x"`)))

		Expect(runV1(s, "upgrade", app.Name, "-v", "1.0.0", "-y")).To(FailWith("older than the installed 2.1.0", "SelfCertified"))
		Expect(runV1(s, "upgrade", app.Name, "-v", "1.0.0", "-y", "--upgrade-constraint-policy", "selfcertified")).To(Pass(StderrShould(Not(ContainSubstring("ignores the catalog's edges")))))
		expectExtension(s, app.Name, "1.0.0")
		Expect(runV1(s, "upgrade", app.Name, "-v", "2.1.0", "--dry-run")).To(Pass(Stderr("ignores the catalog's edges", "CatalogProvided")))
	})

	It("moves a pin to a pre-release only when that is named, or from another", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0").Channel("fast", "1.1.0", "2.0.0-rc.1", "2.0.0-rc.2").
			Channel("edge", "3.0.0-rc.1").Version("3.0.0-rc.1", fixture.Skips("1.1.0"))
		s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-n", s.Namespace, "-s", s.InstallerAccount(), "-v", "1.0.0", "-c", "stable,fast")).To(Pass())
		offer := Stderr("2.0.0-rc.2 is newer, but a pre-release", "kubectl operator olmv1 upgrade "+app.Name+" --version 2.0.0-rc.2")

		Expect(runV1(s, "list", "--outdated", "-o", "jsonpath={.items[0].newest}")).To(Pass(StdoutShould(HavePrefix("1.1.0"))))
		Expect(runV1(s, "upgrade", app.Name)).To(Pass(Stdout(extensionLine(app.Name, "updated")), offer))
		expectExtension(s, app.Name, "1.1.0")
		Expect(runV1(s, "upgrade", app.Name)).To(Pass(Stdout(extensionLine(app.Name, "unchanged")), offer, StderrShould(Not(ContainSubstring("outside the version")))))
		Expect(runV1(s, "upgrade", app.Name, "-c", "edge")).To(FailWith("leads only to pre-releases", "give the same flags", "--version 3.0.0-rc.1"))
		Expect(s.Extension(app.Name).Spec.Source.Catalog.Version).To(Equal("1.1.0"))

		Expect(runV1(s, "upgrade", app.Name, "--version", "2.0.0-rc.1")).To(Pass())
		expectExtension(s, app.Name, "2.0.0-rc.1")
		Expect(runV1(s, "upgrade", app.Name)).To(Pass())
		expectExtension(s, app.Name, "2.0.0-rc.2")
		Expect(s.Extension(app.Name).Spec.Source.Catalog.Version).To(Equal("2.0.0-rc.2"))
	})

	It("frees an open range that the installer's permissions hold back", func() {
		app := s.Package("app").Channel("stable", "1.0.0")
		catalog := s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-y")).To(Pass(Stderr("OLM will try later versions by itself")))
		app.Channel("stable", "1.1.0", "1.2.0")
		catalog.Republish()
		Eventually(func() Result { return runV1(s, "list") }).Should(Pass(Stdout("Failing")))
		expectExtension(s, app.Name, "1.0.0")

		Expect(runV1(s, "upgrade", app.Name, "-y")).To(Pass(Stderr("Hold " + app.Name + " at 1.0.0")))
		expectExtension(s, app.Name, "1.2.0")
		Expect(s.Extension(app.Name).Spec.Source.Catalog.Version).To(BeEmpty())

		Expect(s.Kubectl("delete", "serviceaccount", app.Name+"-installer", "-n", app.Name+"-system")).To(Pass())
		Expect(runV1(s, "upgrade", app.Name)).To(ExitWith(1, Stdout(fmt.Sprintf("serviceaccount %q created", app.Name+"-installer")), Stderr("same command again")))
		Expect(runV1(s, "upgrade", app.Name)).To(Pass(Stdout(extensionLine(app.Name, "unchanged"))))
	})

	It("does not call a pin up to date while no bundle is installed", Label(StagesFaults), func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0")
		s.Serve(app)
		resume := s.Pause(OperatorController)
		s.CreateExtension(app.Name, AtVersion("1.0.0"))
		Expect(runV1(s, "upgrade", app.Name, "--wait=false")).To(FailWith("pin has not been moved", "same command again"))
		resume()
		s.AwaitExtension(app.Name, "1.0.0")
		Expect(runV1(s, "upgrade", app.Name)).To(Pass())
		expectExtension(s, app.Name, "1.1.0")
	})

	It("patches only what is named, or resets the rest", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0")
		s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-n", s.Namespace, "-s", s.InstallerAccount(), "-v", "1.0.0", "-c", "stable", "--labels", "a=1,b=2", "--crd-upgrade-safety-enforcement=None")).To(Pass())

		Expect(runV1(s, "update", "extension", app.Name, "--labels", "a=,c=3", "-v", "")).To(Pass(Stdout(extensionLine(app.Name, "updated"))))
		Expect(s.Extension(app.Name)).To(And(
			HaveField("ObjectMeta.Labels", Equal(map[string]string{"b": "2", "c": "3"})), HaveField("Spec.Source.Catalog.Version", "1.0.0"), HaveField("Spec.Install", Not(BeNil()))))
		Expect(runV1(s, "update", "extension", app.Name)).To(Pass(Stdout(extensionLine(app.Name, "unchanged"))))

		Expect(runV1(s, "update", "extension", app.Name, "--ignore-unset=false", "--labels", "d=4")).To(Pass())
		expectExtension(s, app.Name, "1.1.0")
		Expect(s.Extension(app.Name)).To(And(HaveField("ObjectMeta.Labels", Equal(map[string]string{"d": "4"})), HaveField("Spec.Install", BeNil()),
			HaveField("Spec.Source.Catalog", Equal(&ocv1.CatalogFilter{PackageName: app.Name, UpgradeConstraintPolicy: ocv1.UpgradeConstraintPolicyCatalogProvided}))))
		Expect(s.Get(app.Name+"-installer", &rbacv1.ClusterRole{})).To(BeFalse())
		Expect(runV1(s, "update", "extension", "nobody")).To(FailWith("is not installed", app.Name))
	})

	It("reports a list of steps even with no work, as uninstall does", func() {
		app := s.Package("app").Channel("stable", "1.0.0")
		s.Serve(app)
		Expect(runV1(s, "uninstall", app.Name, "--ignore-not-found", "-o", "json")).To(Pass(Stdout(`"steps": []`)))
		Expect(runV1(s, "install", app.Name, "-y")).To(Pass())
		Expect(runV1(s, "update", "extension", app.Name, "--dry-run")).To(Pass(Stdout("unchanged (dry run)"), Stderr("- Nothing to do")))
	})

	It("fails at a hop that OLM refuses, although Installed stays True, and resumes from there", func() {
		strict := widget.Schema(`{required: [size], properties: {size: {type: integer}}}`)
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0", "1.1.0", "1.2.0").Version("1.1.0", fixture.Owns(strict)).Version("1.2.0", fixture.Owns(strict))
		s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-v", "1.0.0", "-y")).To(Pass())

		Expect(runV1(s, "upgrade", app.Name, "-v", "^1.2", "-y")).To(FailWith(widget.Name(), "--crd-upgrade-safety-enforcement"))
		Expect(runV1(s, "get", "extension", app.Name, "--no-headers").Rows()[0]).To(ContainElements("1.0.0", "True", "CRD"))
		Expect(runV1(s, "update", "extension", app.Name, "--labels", "stuck=yes")).To(Pass())
		Expect(s.Extension(app.Name).Spec.Source.Catalog.Version).To(Equal("1.1.0"))

		Expect(runV1(s, "upgrade", app.Name, "--crd-upgrade-safety-enforcement", "None", "-y")).To(Pass())
		expectExtension(s, app.Name, "1.2.0")
		Expect(s.Extension(app.Name).Spec.Source.Catalog.Version).To(Equal("^1.2"))
	})

	It("stops at a hop whose new pod fails, although the old one still serves", Label(StagesFaults), func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0", "1.2.0").Version("1.1.0", fixture.CrashingOperator("out of luck"))
		s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-v", "1.0.0", "-y")).To(Pass())
		Expect(runV1(s, "upgrade", app.Name, "-y")).To(FailWith("CrashLoopBackOff"))
		expectExtension(s, app.Name, "1.1.0")
		Expect(s.Extension(app.Name).Spec.Source.Catalog.Version).To(Equal("1.1.0"))
	})

	It("needs consent for a hop that drops a CRD with objects, and removes them while the operator runs", func() {
		gadget := s.CRD("Gadget")
		app := s.Package("app", fixture.Owns(widget, gadget)).Channel("stable", "1.0.0", "1.1.0", "2.0.0").Version("2.0.0", fixture.Disowns(gadget))
		s.Serve(app)
		Expect(runV1(s, "install", app.Name, "-n", s.Namespace, "-s", s.InstallerAccount(), "-v", "1.0.0")).To(Pass())
		kept, doomed := s.CreateOperand(widget, "kept", `{}`), s.CreateOperand(gadget, "doomed", `{}`, "example.com/cleanup")

		Expect(runV1(s, "upgrade", app.Name)).To(FailWith(app.CSV("2.0.0")+" no longer has CRD "+gadget.Name(), fmt.Sprintf("Gadget %s/doomed", s.Namespace), "--yes"))
		expectExtension(s, app.Name, "1.0.0")

		upgrade := s.Start("olmv1", "upgrade", app.Name, "--yes").AwaitOutput("\nWait until the operands")
		expectExtension(s, app.Name, "1.1.0")
		newcomer := s.CreateOperand(gadget, "newcomer", `{}`)
		s.Update(doomed, func() { doomed.SetFinalizers(nil) })
		Expect(upgrade.Wait()).To(FailWith("have appeared since", "newcomer"))
		Expect(s.Exists(newcomer)).To(BeTrue())

		Expect(runV1(s, "upgrade", app.Name, "--yes")).To(Pass(Stdout(`gadget "newcomer" deleted`)))
		expectExtension(s, app.Name, "2.0.0")
		Eventually(hasCRD).WithArguments(s, gadget).Should(BeFalse())
		Expect(s.Exists(kept)).To(BeTrue())
	})
})
