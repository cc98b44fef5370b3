package e2e_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("browsing OLM v1's catalogs", Ordered, func() {
	var s *Scenario
	var app, db *fixture.PackageBuilder
	var main, extra *ClusterCatalog
	var ours string

	BeforeAll(func() {
		s = NewV1Scenario()
		app = s.Package("app", fixture.Owns(s.CRD("Widget")), fixture.Described("Widget Maker", "Makes widgets.", "gadgetry")).
			Channel("stable", "1.0.0", "1.1.0", "1.2.0").
			Channel("fast", "1.2.0", "2.0.0", "3.0.0").
			Version("1.2.0", fixture.InChannel("stable", fixture.Skips("1.0.0"))).
			Version("3.0.0", fixture.Deprecated("Loses data.")).
			DefaultChannel("stable")
		db = s.Package("db", fixture.RequiresPackage(app.Name, ">1.0.0"), fixture.InstallModes(fixture.OwnNamespace)).Channel("beta", "0.1.0")
		main = s.ServeAs("a-main", 5, app, db)
		extra = s.ServeAs("b-extra", 0, s.Package("app").Channel("next", "9.0.0"), s.Package("db").Channel("beta", "0.2.0"))
		ours = "--selector=olm.operatorframework.io/metadata.name in (" + main.Name + "," + extra.Name + ")"
	})

	// path returns the versions of the hops that graph draws.
	path := func(flags ...string) (versions []string) {
		GinkgoHelper()
		var drawn struct{ Path []struct{ Version string } }
		result := runV1(s, append([]string{"graph", app.Name, "-o", "json"}, flags...)...)
		Expect(result).To(Pass())
		result.Decode(&drawn)
		for _, hop := range drawn.Path {
			versions = append(versions, hop.Version)
		}
		return versions
	}

	It("lists the catalogs' packages, versions and documents", func() {
		Expect(runV1(s, "search", "catalogs", ours).Rows()).To(Equal([][]string{
			{"PACKAGE", "CATALOG", "PROVIDER", "CHANNELS"},
			{app.Name, main.Name, "Example", "fast,stable"},
			{db.Name, main.Name, "Example", "beta"},
			{app.Name, extra.Name, "Example", "next"},
			{db.Name, extra.Name, "Example", "beta"},
		}))
		rows := [][]string{{"PACKAGE", "CATALOG", "PROVIDER", "VERSION"}}
		for _, version := range []string{"3.0.0", "2.0.0", "1.2.0", "1.1.0", "1.0.0"} {
			rows = append(rows, []string{app.Name, main.Name, "Example", version})
		}
		Expect(runV1(s, "search", "catalog", "--catalog", main.Name, "--package", app.Name, "--list-versions", "--catalogd-namespace", "olmv1-system", "--timeout", "1m").Rows()).To(Equal(rows))
		Expect(runV1(s, "search", "catalog", "--package", "absent")).To(Pass(StdoutShould(BeEmpty()), Stderr("No resources found")))
		Expect(runV1(s, "search", "catalog", "--catalog", main.Name+"x")).To(FailWith("there is no ClusterCatalog", "did you mean "+main.Name))

		for _, format := range []string{"json", "yaml"} {
			content, err := declcfg.LoadReader(strings.NewReader(runV1(s, "search", "catalog", "--catalog", main.Name, "-o", format).Stdout))
			Expect(err).NotTo(HaveOccurred())
			Expect(content).To(And(HaveField("Packages", HaveLen(2)), HaveField("Bundles", HaveLen(6)), HaveField("Deprecations", HaveLen(1))))
			Expect(declcfg.ConvertToModel(*content)).Error().NotTo(HaveOccurred(), "opm accepts the %s stream", format)
		}
		Expect(runV1(s, "search", "catalog", "--package", db.Name, "-o", `jsonpath={.name}{" "}`).Rows()).
			To(Equal([][]string{{db.Name, "beta", db.CSV("0.1.0"), db.Name, "beta", db.CSV("0.2.0")}}))
	})

	It("shows what OLM v1 then installs", func() {
		Expect(runV1(s, "list-available", app.Name, "-o", "wide").Rows()[1:]).To(HaveExactElements(
			ContainElements(main.Name, "fast", app.CSV("2.0.0"), "true"),
			ContainElements(main.Name, "stable", app.CSV("1.2.0"), "false"),
			ContainElements(extra.Name, "next", app.CSV("9.0.0"))))
		Expect(runV1(s, "list-available", "-c", main.Name, "--all-versions")).To(Pass(Stdout("1.1.0", "Loses data.", db.CSV("0.1.0"))))
		Expect(runV1(s, "search", "gadgetry", "widget", ours).Rows()[1:]).To(ConsistOf(ContainElements(app.Name, main.Name, "2.0.0")))
		Expect(runV1(s, "describe", app.Name)).To(Pass(Stdout("Widget Maker 2.0.0 (by Example)", "fast (shown)", "Widget"), StdoutShould(Not(ContainSubstring("(default)")))))
		Expect(runV1(s, "describe", app.Name, "-C", "stable", "-v", "<1.2", "-o", "name")).To(Pass(Stdout(app.CSV("1.1.0"))))
		Expect(runV1(s, "describe", app.Name, "-v", "7.x")).To(FailWith(`no version "7.x"`, "9.0.0, 3.0.0"))
		Expect(runV1(s, "describe", db.Name)).To(Pass(Stdout("0.1.0"), Stderr("has dependencies", "cannot watch all namespaces")))
		Expect(runV1(s, "describe", app.Name+"x")).To(FailWith("did you mean "+app.Name, "kubectl operator olmv1 search"))

		// A catalog of lower priority wins when the other's bundle is deprecated.
		Expect(runV1(s, "describe", app.Name, "-v", ">=3", "-o", "name")).To(Pass(Stdout(app.CSV("9.0.0"))))
		extension := s.CreateExtension(app.Name, AtVersion(">=3"))
		s.AwaitExtension(app.Name, "9.0.0")
		s.Update(extension, func() {
			extension.Spec.Source.Catalog.Version = ""
			extension.Spec.Source.Catalog.UpgradeConstraintPolicy = ocv1.UpgradeConstraintPolicySelfCertified
		})
		s.AwaitExtension(app.Name, "2.0.0")
	})

	It("draws the path that OLM v1 then takes", func() {
		extension := s.Extension(app.Name)
		s.Update(extension, func() { extension.Spec.Source.Catalog.Version = "1.0.0" })
		s.AwaitExtension(app.Name, "1.0.0")
		s.Update(extension, func() {
			extension.Spec.Source.Catalog.UpgradeConstraintPolicy = ocv1.UpgradeConstraintPolicyCatalogProvided
		})

		Expect(runV1(s, "graph", app.Name)).To(Pass(Stdout("all channels, in catalog "+main.Name, "installed", "2 hops: 1.0.0 → 1.2.0 → 2.0.0"), Stderr("asks for version 1.0.0")))
		Expect(path("-c", "stable")).To(Equal([]string{"1.2.0"}))
		Expect(path("--to", "1.1.0")).To(Equal([]string{"1.1.0"}))
		Expect(path("--from", "1.2.0", "--to", "3.0.0")).To(Equal([]string{"2.0.0", "3.0.0"}))
		Expect(runV1(s, "graph", app.Name, "--from", "2.0.0", "--to", "1.1.0")).To(And(FailWith("does not downgrade"), Stdout("2.0.0")))

		s.Update(extension, func() { extension.Spec.Source.Catalog.Version = "" })
		s.AwaitExtension(app.Name, "2.0.0")
		Expect(path()).To(BeEmpty())
	})

	It("names a tie, and a catalog that is not serving", func() {
		object := extra.Object()
		s.Update(object, func() { object.Spec.Priority = 5 })
		Expect(runV1(s, "describe", db.Name)).To(FailWith(extra.Name+" (priority 5)", "--catalog "+main.Name))

		s.Update(object, func() { object.Spec.AvailabilityMode = ocv1.AvailabilityModeUnavailable })
		broken := s.CreateClusterCatalog("broken", strings.Replace(main.Image, main.Name, "absent", 1))
		Expect(runV1(s, "describe", db.Name)).To(Pass(Stdout("0.1.0"), Stderr("catalog "+broken.Name+" is not serving"), StderrShould(Not(ContainSubstring(extra.Name)))))
		Expect(runV1(s, "search", "catalog", "--catalog", broken.Name)).To(FailWith("is not serving", "olmv1 get catalog "+broken.Name))
		Expect(runV1(s, "search", "catalog", "--catalog", extra.Name)).To(FailWith("Unavailable"))
	})
})
