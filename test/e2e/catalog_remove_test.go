package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("catalog list and remove", Ordered, func() {
	var s, user *Scenario
	var used, unused *Catalog

	BeforeAll(func() {
		s = NewScenario()
		app := s.Package("app").Channel("stable", "1.0.0")
		used = s.Global().PublishAs("used", fixture.Catalog(app), func(spec *v1alpha1.CatalogSourceSpec) { spec.DisplayName, spec.Publisher = "Used", "Us" })
		unused = s.CreateCatalogSource("unused", Registry()+"/absent:latest")
		user = s.In(s.NewNamespace("user"))
		user.Subscribe(used, app.Name, Manual())
	})

	It("lists catalogs with their connection state, under each spelling", func() {
		for _, command := range [][]string{{"catalog", "list"}, {"get", "catalogs"}, {"get", "catalog"}} {
			rows := s.Run(append(command, "-A")...).Rows()
			Expect(rows[0]).To(Equal([]string{"NAME", "NAMESPACE", "DISPLAY", "TYPE", "PUBLISHER", "AGE", "STATE"}))
			Expect(rows).To(ContainElement(HaveExactElements(used.Name, used.Namespace, "Used", "grpc", "Us", Not(BeEmpty()), "READY")))
		}
		Expect(s.Run("catalog", "list", "--no-headers").Rows()).To(ConsistOf(HaveExactElements(unused.Name, "grpc", Not(BeEmpty()), Not(Equal("READY")))))
	})

	It("names a broken catalog while browsing the others", func() {
		Expect(s.Run("list-available")).To(Pass(Stdout(s.Name("app")), Stderr("catalog "+unused.Ref()+" is left out", "no ready pod")))
		Expect(s.Run("list-available", "-c", unused.Name)).To(FailWith("no ready pod"))
	})

	It("removes an unused catalog without asking", func() {
		Expect(s.Run("delete", "catalogs", unused.Name)).To(Pass(StdoutShould(Equal(fmt.Sprintf("catalogsource %q removed\n", unused.Name)))))
		Expect(s.Run("catalog", "remove", unused.Name)).To(FailWith("has no catalog"))
		Expect(s.Run("catalog", "remove", unused.Name, "--ignore-not-found")).To(Pass())
	})

	It("names the Subscriptions that use a catalog, and needs consent", func() {
		subscription := "Subscription " + user.Namespace + "/" + s.Name("app")
		Expect(s.Run("catalog", "remove", used.Name)).To(FailWith("-n " + used.Namespace))
		Expect(s.Global().Run("catalog", "remove", used.Name)).To(FailWith(subscription, "--yes"))
		Expect(s.Global().Run("catalog", "remove", used.Name, "--dry-run")).To(Pass(Stderr(subscription)))
		Expect(s.Global().StartOnTerminal("catalog", "remove", used.Name).Answer("[y/N]", "n").Wait()).To(ExitWith(1, Stdout("declined")))
		Expect(used.Source().DeletionTimestamp).To(BeNil())

		Expect(s.Global().Run("delete", "catalog", used.Name, "--yes")).To(Pass(Stdout("removed"), Stderr(subscription)))
		Expect(s.Global().Get(used.Name, &v1alpha1.CatalogSource{})).To(BeFalse())
		Expect(user.Subscriptions()).To(HaveLen(1))
	})
})
