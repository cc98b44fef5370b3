package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug --fix among other things", Label("debug"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("restores a CSV beside a pinned neighbour only when that is named", func() {
		app, pinned := s.Package("app").Channel("stable", "1.0.0"), s.Package("pinned").Channel("stable", "1.0.0", "1.1.0")
		s.Publish(app, pinned)
		Expect(s.Run("install", app.Name, "-i", "OwnNamespace")).To(Pass())
		Expect(s.Run("install", pinned.Name, "-v", "1.0.0")).To(Pass())
		s.AwaitSubscription(pinned.Name, HaveField("Status.CurrentCSV", pinned.CSV("1.1.0")))
		s.Delete(s.CSV(app.CSV("1.0.0")))
		debugFinds(s, "csv-missing")

		Expect(s.Run("debug", "--fix", "-y")).To(ExitWith(3, Stderr("--also-upgrade "+pinned.Name)))
		Expect(s.Subscription(app.Name).Status.InstalledCSV).To(Equal(app.CSV("1.0.0")))
		debugRepairs(s, "--also-upgrade", pinned.Name)
		Eventually(s.CSVNames).Should(ConsistOf(app.CSV("1.0.0"), pinned.CSV("1.1.0")))
	})

	It("restores a CSV that was deleted while it replaced another", func() {
		route := s.CRD("Route")
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.NativeAPI(s.Group, "v1", "Route"))
		applied := debugUpgrading(s, app, func() {})
		s.AwaitCSV(app.CSV("1.0.0"), "Replacing")
		s.AwaitSubscription(app.Name, HaveField("Status.InstalledCSV", app.CSV("2.0.0")))
		Eventually(func() string { s.Exists(applied); return string(applied.Status.Phase) }).Should(Equal("Complete"))
		s.Delete(s.CSV(app.CSV("2.0.0")))
		s.Create(route.Definition())

		debugFinds(s, "csv-missing")
		debugRepairs(s)
		expectRunning(s, app.CSV("2.0.0"))
	})

	It("creates a group that does not overlap another installation", func() {
		app := s.Package("app", fixture.Owns(s.CRD("Widget"))).Channel("stable", "1.0.0")
		catalog := s.Global().Publish(app)
		s.In(s.NewNamespace("other")).InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		s.Subscribe(catalog, app.Name)

		debugFinds(s, "operator-group-missing")
		debugRepairs(s)
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", []string{s.Namespace})))
	})

	It("warns of an operator that is scaled to zero", func() {
		app := debugInstalled(s)
		Expect(s.Kubectl("scale", "deployment", app.Deployment(), "--replicas=0")).To(Pass())
		debugPaste(s, debugAdvises(s, "operator-scaled-to-zero", "warning"))
		Eventually(func() []debugFinding { return debugFindings(s.Run("debug", "-o", "json")) }).Should(BeEmpty())
	})

	It("does not take a catalog that is down for one that lacks the package", Label(StagesFaults), func() {
		down := s.CreateCatalogSource("down", Registry()+"/absent:latest")
		Expect(s.Run("describe", "anything", "--catalog", down.Ref())).To(FailWith("cannot read catalog " + down.Ref()))
	})
})
