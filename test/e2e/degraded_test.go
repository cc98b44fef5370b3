package e2e_test

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("degraded access to a catalog", func() {
	// newApp has a head that needs all namespaces, so its install modes would be wrong for the older versions.
	newApp := func(s *Scenario) *fixture.PackageBuilder {
		return s.Package("app", fixture.Owns(s.CRD("Widget"))).
			Channel("stable", "1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "2.0.0").
			Version("1.4.0", fixture.Replaces("1.2.0"), fixture.Skips("1.3.0")).
			Version("2.0.0", fixture.InstallModes(fixture.AllNamespaces))
	}
	installsOldest := func(s *Scenario, app *fixture.PackageBuilder) {
		GinkgoHelper()
		Expect(s.Run("install", app.Name, "--version", "1.0.0")).
			To(Pass(Stdout(app.CSV("1.0.0")), Stderr("are unknown, so it gets OwnNamespace", "skipped[")))
		Expect(s.CSVPhase(app.CSV("1.0.0"))).To(Equal(v1alpha1.CSVPhaseSucceeded))
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", ConsistOf(s.Namespace))))
	}
	upgradesTo := func(s *Scenario, app *fixture.PackageBuilder, version string) {
		GinkgoHelper()
		Expect(s.Run("upgrade", app.Name, "--version", version)).To(Pass(Stdout(app.CSV(version))))
		Expect(s.CSVNames()).To(ConsistOf(app.CSV(version)))
	}
	uninstalls := func(s *Scenario, app *fixture.PackageBuilder) {
		GinkgoHelper()
		Expect(s.Run("uninstall", app.Name)).To(Pass(Stdout("deleted")))
		Expect(s.Subscriptions()).To(BeEmpty())
		Expect(s.CSVNames()).To(BeEmpty())
	}

	Context("for a tenant", Ordered, func() {
		var s *Scenario
		var app *fixture.PackageBuilder

		BeforeAll(func() {
			admin := NewScenario()
			app = newApp(admin)
			admin.Global().Publish(app)
			s = admin.As(admin.NewTenant())
		})

		It("browses what PackageManifests reveal", func() {
			Expect(s.Run("list-available", app.Name, "--all-versions")).To(Pass(Stdout(app.CSV("1.0.0"), app.CSV("2.0.0"))))
			Expect(s.Run("search", "widget")).To(Pass(Stdout(app.Name)))
			Expect(s.Run("describe", app.Name)).To(Pass(Stdout("AllNamespaces", "Widget"), Stderr("skipped[dependencies]")))
			Expect(s.Run("describe", app.Name, "-v", "1.0.0")).To(Pass(StdoutShould(Not(ContainSubstring("AllNamespaces"))), Stderr("skipped[metadata]")))
			Expect(filepath.Join(s.CacheDir(), "kubectl-operator")).NotTo(BeADirectory())
		})

		It("gets the graph from the right to reach the catalog's pod alone", func() {
			user := s.NewUser("forwarder")
			s.Grant(user, fixture.Rule("packages.operators.coreos.com", "packagemanifests", "list"))
			s.Global().Grant(user, fixture.Rule("", "pods", "list"), fixture.Rule("", "pods/portforward", "get", "create"))
			Expect(browseGraph(s.As(user), app.Name, "--from", "1.2.0").Path).To(Equal(browsedPath(app, "1.4.0", "2.0.0")))
		})

		It("installs an exact version", func() { installsOldest(s, app) })

		It("lists it, and claims no path", func() {
			Expect(s.Run("list")).To(Pass(Stdout(app.CSV("1.0.0"), "Succeeded")))
			Expect(s.Run("list", "--outdated")).To(Pass(Stdout("2.0.0", "not checked"), Stderr("skipped[upgrade-path]")))
			Expect(s.Run("graph", app.Name)).To(Pass(Stdout("1.0.0  installed", "2.0.0  head"), Stderr("skipped[upgrade-path]")))
			Expect(browseGraph(s, app.Name).Path).To(BeNil())
		})

		It("upgrades hop by hop, and stops at the target", func() { upgradesTo(s, app, "1.2.0") })

		It("never approves a hop past the target", func() {
			Expect(s.Run("upgrade", app.Name, "--version", "1.3.0", "--timeout", "1m")).To(And(FailWith("1.4.0"), StderrShould(Not(ContainSubstring("timed out")))))
			Expect(s.CSVNames()).To(ConsistOf(app.CSV("1.2.0")))
			Expect(s.InstallPlans()).NotTo(ContainElement(HaveField("Spec", And(
				HaveField("Approved", true), HaveField("ClusterServiceVersionNames", ContainElement(app.CSV("1.4.0")))))))
		})

		It("uninstalls", func() { uninstalls(s, app) })

		It("takes the scope from the flags when the install modes are unknown", func() {
			other := s.In(s.NewNamespace("other"))
			tenant := other.As(other.NewTenant())
			Expect(tenant.Run("install", app.Name, "--version", "1.1.0", "--watch", s.Namespace)).
				To(Pass(StderrShould(Not(ContainSubstring("so it gets OwnNamespace")))))
			Expect(other.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", ConsistOf(s.Namespace))))
		})
	})

	It("works with a catalog that has only an address", func() {
		s := NewScenario()
		app := newApp(s)
		address := s.In(s.NewNamespace("hidden")).Publish(app).Source().Address()
		s.CreateCatalogSource("remote", "", func(spec *v1alpha1.CatalogSourceSpec) { spec.Address, spec.GrpcPodConfig = address, nil })
		Eventually(func() Result { return s.Run("list-available", app.Name) }).Should(Pass(Stdout(app.CSV("2.0.0"))))

		installsOldest(s, app)
		Expect(s.Run("upgrade", app.Name, "--version", "1.2.0", "--dry-run")).To(Pass(Stderr("only the cluster can reach its address")))
		upgradesTo(s, app, "1.2.0")
		uninstalls(s, app)
		Expect(filepath.Join(s.CacheDir(), "kubectl-operator")).NotTo(BeADirectory())
	})

	It("works with a catalog that describes only its heads", func() {
		s := NewScenario()
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0", "1.2.0", "2.0.0").Version("2.0.0", fixture.InstallModes(fixture.AllNamespaces))
		for _, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
			app.Version(version, fixture.Undescribed())
		}
		s.Publish(app)

		Expect(s.Run("describe", app.Name, "-v", "1.0.0")).To(Pass(Stdout("1.0.0"), Stderr("skipped[metadata]")))
		installsOldest(s, app)
		Expect(browseGraph(s, app.Name, "--to", "1.2.0").Path).To(Equal(browsedPath(app, "1.1.0", "1.2.0")))
		upgradesTo(s, app, "1.2.0")
		uninstalls(s, app)

		By("using the group that is there")
		Expect(s.Run("install", app.Name, "--version", "1.1.0")).To(Pass(StderrShould(Not(ContainSubstring("so it gets OwnNamespace")))))
		Expect(s.OperatorGroups()).To(HaveLen(1))
	})
})
