package e2e_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("list", Label("list"), func() {
	It("shows the namespace or all, with the old columns and the CSV's phase", func() {
		s := NewScenario()
		Expect(s.Run("list")).To(Pass(StdoutShould(BeEmpty()), Stderr("No resources found in "+s.Namespace+" namespace.")))
		Expect(s.Run("list", "-o", "json")).To(Pass(StdoutShould(MatchJSON(`{"items": []}`))))

		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0")
		held := s.Package("held", fixture.NativeAPI(s.Group, "v1", "Route")).Channel("stable", "1.0.0")
		catalog, other := s.Global().Publish(app, held), s.In(s.NewNamespace("other"))
		other.CreateOperatorGroup("all")
		other.Subscribe(catalog, held.Name)
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"), Named("mine"))
		s.AwaitSubscription(app.Name, HaveField("Status.State", BeEquivalentTo("UpgradePending")), HaveField("Status.CurrentCSV", app.CSV("1.1.0")))
		other.AwaitCSV(held.CSV("1.0.0"), "Pending")
		other.AwaitSubscription(held.Name, HaveField("Status.InstalledCSV", held.CSV("1.0.0")))

		Expect(s.Run("list", "--timeout", "30s").Rows()).To(HaveExactElements(
			Equal(strings.Fields("PACKAGE SUBSCRIPTION INSTALLED CSV CURRENT CSV STATUS PHASE AGE")),
			HaveExactElements(app.Name, "mine", app.CSV("1.0.0"), app.CSV("1.1.0"), "UpgradePending", "Succeeded", MatchRegexp(`^\d+[sm]`))))
		Expect(s.Run("list", "-A").Rows()).To(ContainElements(
			Equal(strings.Fields("PACKAGE NAMESPACE SUBSCRIPTION INSTALLED CSV CURRENT CSV STATUS PHASE AGE")),
			ContainElements(app.Name, s.Namespace), ContainElements(held.Name, other.Namespace, "AtLatestKnown", "Pending")))
		Expect(s.Run("list", "-o", "wide", "--no-headers").Rows()).To(HaveExactElements(ContainElements("1.0.0", catalog.Ref(), "Manual")))
		Expect(s.Run("list", "-o", "name")).To(Pass(StdoutShould(Equal(app.Name + "\n"))))
		Expect(s.Run("list", "-o", "jsonpath={.items[0].version} {.items[0].phase}")).To(Pass(StdoutShould(Equal("1.0.0 Succeeded"))))
	})
})
