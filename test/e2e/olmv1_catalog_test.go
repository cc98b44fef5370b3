package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

func catalogLine(name, outcome string) OmegaMatcher {
	return StdoutShould(Equal(fmt.Sprintf("catalog %q %s\n", name, outcome)))
}

var _ = Describe("olmv1 catalogs", func() {
	It("are created, listed, updated and deleted", func() {
		RequireTestCluster("it deletes all catalogs")
		s := NewV1Scenario()
		app, other := s.Package("app").Channel("stable", "1.0.0"), s.Package("other").Channel("stable", "1.0.0")
		name, second := s.Name("hub"), s.Name("second")
		first, next := s.PushCatalog(name, other), s.PushCatalog(s.Name("next"), app)
		create := []string{"olmv1", "create", "catalog", name, first.Image, "--priority=-5", "--source-poll-interval-minutes", "30", "--labels", "tier=gold, team=a"}
		update := func(flags ...string) Result {
			return s.Run(append([]string{"olmv1", "update", "catalog", name}, flags...)...)
		}

		By("rehearsing")
		var object ocv1.ClusterCatalog
		Expect(s.Run(append(create, "--dry-run", "All")...)).To(Pass(catalogLine(name, "created (dry run)")))
		s.Run(append(create, "--dry-run=All", "-o", "json")...).Decode(&object)
		Expect(object).To(And(HaveField("Kind", "ClusterCatalog"), HaveField("Spec.Priority", int32(-5))))
		Expect(s.Run("olmv1", "get", "catalogs")).To(Pass(StdoutShould(BeEmpty()), Stderr("No resources found")))
		Expect(s.Run("olmv1", "get", "catalogs", "-o", "json")).To(Pass(Stdout(`"ClusterCatalogList"`, `"items": []`)))

		By("creating, twice")
		Expect(s.Run(create...)).To(Pass(catalogLine(name, "created")))
		Expect(clusterCatalogNamed(s, name)).To(And(
			HaveField("Status.ResolvedSource.Image.Ref", first.Digest), HaveField("Spec.Source.Image.PollIntervalMinutes", HaveValue(Equal(30))),
		))
		Expect(s.Run(create...)).To(Pass(catalogLine(name, "unchanged")))
		Expect(s.Run(append(create, "--priority=1")...)).To(FailWith("already is a different catalog", "priority -5 -> 1"))
		Expect(s.Run("olmv1", "create", "catalogs", second, "--image", first.Digest, "--available", "false", "--priority", "9")).To(Pass())

		By("listing")
		Expect(s.Run("olmv1", "get", "catalog").Rows()).To(HaveExactElements(
			Equal([]string{"NAME", "AVAILABILITY", "PRIORITY", "LASTUNPACKED", "SERVING", "AGE"}),
			HaveExactElements(name, "Available", "-5", HaveSuffix("s"), "True", HaveSuffix("s")),
			HaveExactElements(second, "Unavailable", "9", "False", HaveSuffix("s")),
		))
		s.Run("olmv1", "get", "catalogs", "-l", "team=a", "-o", "yaml").Decode(&object)
		Expect(object).To(And(HaveField("Kind", "ClusterCatalog"), HaveField("Name", name), HaveField("Status.URLs", Not(BeNil()))))
		Expect(s.Run("olmv1", "get", "catalog", name+"x")).To(FailWith("there is no catalog", "did you mean "+name))

		By("updating")
		Expect(update("--image", next.Digest)).To(FailWith("does not poll"))
		Expect(update("--priority", "7", "--dry-run=All")).To(Pass(catalogLine(name, "updated (dry run)")))
		Expect(update("--priority", "7", "--dry-run=All", "-o", "jsonpath={.spec.priority}")).To(Pass(StdoutShould(Equal("7"))))
		Expect(update("--image", next.Image, "--labels", "tier=")).To(Pass(catalogLine(name, "updated")))
		Expect(clusterCatalogNamed(s, name)).To(And(
			HaveField("Status.ResolvedSource.Image.Ref", next.Digest), HaveField("Spec.Priority", int32(-5)),
			HaveField("Labels", Equal(map[string]string{"team": "a", ocv1.MetadataNameLabel: name})),
		))
		Expect(update("--ignore-unset=false")).To(Pass())
		Expect(clusterCatalogNamed(s, name)).To(And(
			HaveField("Spec.Source.Image", HaveValue(Equal(ocv1.ImageSource{Ref: next.Image}))), HaveField("Spec.Priority", BeZero()), HaveField("Labels", HaveLen(1)),
		))
		Expect(s.Run("olmv1", "update", "catalog", second, "--available=true")).To(Pass())
		Expect(meta.IsStatusConditionTrue(clusterCatalogNamed(s, second).Status.Conditions, ocv1.TypeServing)).To(BeTrue())

		By("deleting, with a warning only for the catalog that holds the package")
		s.CreateExtension(app.Name)
		s.AwaitExtension(app.Name, "1.0.0")
		Expect(s.Run("olmv1", "delete", "catalog", second, "--dry-run=All")).To(Pass(catalogLine(second, "deleted (dry run)"), Not(Stderr(app.Name))))
		Expect(s.Run("olmv1", "delete", "catalogs", "-a")).To(Pass(
			Stdout(fmt.Sprintf("catalog %q deleted\n", name), fmt.Sprintf("catalog %q deleted\n", second)),
			Stderr("catalog "+name+" serves 1 extension", "ClusterExtension "+app.Name),
		))
		Expect([]*ocv1.ClusterCatalog{clusterCatalogNamed(s, name), clusterCatalogNamed(s, second)}).To(HaveEach(BeNil()))
		Expect(s.Run("olmv1", "delete", "catalog", "--all")).To(Pass(StdoutShould(BeEmpty())))
		Expect(s.Run("olmv1", "delete", "catalog", name)).To(FailWith("there is no catalog"))
		Expect(s.Run("olmv1", "delete", "catalog", name, "--ignore-not-found")).To(Pass())
	})

	It("whose image does not load are taken back, with the cause", func() {
		s := NewV1Scenario()
		app := s.Package("app").Channel("stable", "1.0.0")
		good := s.Serve(app)
		absent := Registry() + "/absent:" + s.ID
		garbled := s.PushCatalog(s.Name("garbled"), fixture.File("catalog.json", "{")).Image
		bundle, err := app.PushBundle(s.Ctx, Registry(), "1.0.0")
		Expect(err).NotTo(HaveOccurred())

		runs := map[string]*Process{
			"unknown":                    s.Start("olmv1", "create", "catalog", s.Name("absent"), absent),
			"error storing fbc":          s.Start("olmv1", "create", "catalog", s.Name("garbled"), garbled),
			"missing the required label": s.Start("olmv1", "create", "catalog", s.Name("bundle"), bundle),
			"earlier content":            s.Start("olmv1", "update", "catalog", good.Name, "--image", absent, "--priority", "3"),
		}
		for cause, run := range runs {
			Expect(run.Wait()).To(And(FailWith("gave up", "[cluster-catalog-failing]", cause), StdoutShould(BeEmpty())))
		}
		Expect(s.Run("olmv1", "get", "catalogs", "-o", "name").Stdout).To(And(
			ContainSubstring(good.Name), Not(MatchRegexp("(absent|garbled|bundle)-"+s.ID)),
		))
		Expect(good.Object().Spec).To(And(HaveField("Source.Image.Ref", good.Image), HaveField("Priority", BeZero())))
	})
})
