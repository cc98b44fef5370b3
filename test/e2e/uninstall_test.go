package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("uninstall", Label("uninstall"), func() {
	var (
		s       *Scenario
		widget  fixture.CRDBuilder
		app     *fixture.PackageBuilder
		catalog *Catalog
	)
	BeforeEach(func() {
		s = NewScenario()
		widget = s.CRD("Widget")
		role := fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}}", s.Name("reader"))
		app = s.Package("app", fixture.Owns(widget), fixture.Manifest(role)).Channel("stable", "1.0.0", "1.1.0")
		catalog = s.Publish(app)
	})
	install := func() { s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"), Named("mine")) }

	It("removes Subscription and CSV with an upgrade pending, keeps the rest, and later finds the leftovers", func() {
		install()
		s.AwaitPendingPlan(app.CSV("1.1.0"))
		Expect(s.Run("uninstall", app.Name, "--dry-run=server")).To(Pass(Stdout("Delete Subscription", "Delete ClusterServiceVersion", "Keep CustomResourceDefinition "+widget.Name())))
		expectRunning(s, app.CSV("1.0.0"))

		Expect(s.Run("uninstall", app.Name)).To(Pass(Stderr("Keep CustomResourceDefinition", "Keep ClusterRole "+s.Name("reader")), StdoutShould(Equal(fmt.Sprintf(
			"subscription \"mine\" deleted\nclusterserviceversion %q deleted\noperator %q uninstalled\n", app.CSV("1.0.0"), app.Name)))))
		Expect(s.Subscriptions()).To(BeEmpty())
		Expect(s.CSVNames()).To(BeEmpty())
		Expect(s.Get(app.Deployment(), &appsv1.Deployment{})).To(BeFalse())
		Expect(hasCRD(s, widget)).To(BeTrue())
		Expect(s.OperatorGroups()).To(HaveLen(1))
		Expect(s.Run("uninstall", app.Name)).To(Pass(Stderr("already uninstalled")))

		Expect(s.Kubectl("label", "clusterrole", s.Name("reader"), fmt.Sprintf("operators.coreos.com/%s.%s=", app.Name, s.Namespace))).To(Pass())
		Eventually(func() Result { return s.Kubectl("get", "operator", app.Name+"."+s.Namespace, "-o", "yaml") }).Should(Pass(Stdout(s.Name("reader"))))
		Expect(s.Run("uninstall", app.Name, "-X")).To(Pass(Stdout(
			fmt.Sprintf("customresourcedefinition %q deleted", widget.Name()), fmt.Sprintf("clusterrole %q deleted", s.Name("reader")),
			`operatorgroup "own-namespace" deleted`, fmt.Sprintf(`operator "%s.%s" deleted`, app.Name, s.Namespace))))
		Expect(hasCRD(s, widget)).To(BeFalse())
		expectBare(s)
		Consistently(func() Result { return s.Kubectl("get", "operators", "-o", "name") }, "2s").Should(Pass(StdoutShould(Not(ContainSubstring(app.Name)))))
		Expect(s.Run("uninstall", app.Name)).To(FailWith("not installed"))
		Expect(s.Run("uninstall", app.Name, "--ignore-not-found")).To(Pass())
	})

	It("stops at operands, and leaves them to a later install when told to", func() {
		install()
		data := s.CreateOperand(widget, "data", `{size: 3}`)
		Expect(s.Run("uninstall", app.Name, "--yes")).To(FailWith("Widget "+s.Namespace+"/data", "--operand-strategy"))
		expectRunning(s, app.CSV("1.0.0"))

		Expect(s.Run("uninstall", app.Name, "-s", "ignore")).To(Pass(Stdout(fmt.Sprintf(`widget "data/%s" orphaned`, s.Namespace))))
		Expect(s.Exists(data)).To(BeTrue())
		Expect(s.Run("uninstall", app.Name, "--delete-crds")).To(FailWith("--yes"))
		Expect(s.Run("uninstall", app.Name, "--delete-operator-groups", "--wait=false")).To(Pass())
		Expect(s.Run("list-operands", app.Name)).To(Pass(Stdout("data"), Stderr("may be more operands")))
		Expect(s.Run("install", app.Name)).To(Pass())
		Expect(s.Run("list-operands", app.Name, "-o", "jsonpath={.items[*].metadata.uid}")).To(Pass(Stdout(string(data.GetUID()))))

		Expect(s.Run("uninstall", app.Name, "-s", "delete", "--force")).To(Pass(Stdout(`widget "data" deleted`)))
		Expect(s.Exists(data)).To(BeFalse())
		Expect(hasCRD(s, widget)).To(BeTrue())
	})

	It("destroys operands only with consent", func() {
		install()
		data := s.CreateOperand(widget, "data", `{}`)
		for _, flag := range []string{"-X", "--delete-operator", "--delete-crds", "--operand-strategy=delete"} {
			Expect(s.WithStdin("y\n").Run("uninstall", app.Name, flag)).To(FailWith("--yes", "Widget "+s.Namespace+"/data"))
		}
		Expect(s.StartOnTerminal("uninstall", app.Name, "-X").Answer("[y/N]", "n").Wait()).To(ExitWith(1, Stdout("nothing was changed")))
		prompt := s.StartOnTerminal("uninstall", app.Name, "-X")
		prompt.AwaitOutput("[y/N]")
		Expect(prompt.Type("\x03").Wait()).To(ExitWith(130))
		Expect(s.Exists(data)).To(BeTrue())
		expectRunning(s, app.CSV("1.0.0"))

		By("sparing an object that appears while the question is open")
		prompt = s.StartOnTerminal("uninstall", app.Name, "--delete-crds")
		prompt.AwaitOutput("[y/N]")
		newcomer := s.CreateOperand(widget, "newcomer", `{}`)
		Expect(prompt.Answer("[y/N]", "yes").Wait()).To(ExitWith(1, Stdout("kept CRD", "newcomer")))
		Expect(s.Exists(data)).To(BeFalse())
		Expect(s.Exists(newcomer)).To(BeTrue())

		Expect(s.Run("uninstall", app.Name, "--delete-crds", "-y")).To(Pass())
		Expect(hasCRD(s, widget)).To(BeFalse())
	})

	It("keeps the operator while a finalizer hangs, and names both", func() {
		install()
		data := s.CreateOperand(widget, "data", `{}`, "example.com/backup")
		Expect(s.Run("uninstall", app.Name, "-X", "-y", "--timeout", "6s")).
			To(And(FailWith("kept the operator", s.Namespace+"/data", "example.com/backup"), StdoutShould(BeEmpty())))
		expectRunning(s, app.CSV("1.0.0"))
		Expect(s.Subscription(app.Name)).NotTo(BeNil())

		removal := s.Start("uninstall", app.Name, "-X", "-y").AwaitOutput("Wait until the operands")
		s.Update(data, func() { data.SetFinalizers(nil) })
		Expect(removal.Wait()).To(Pass())
		expectBare(s)
	})

	It("works without a Subscription, and without CRDs", func() {
		install()
		s.Delete(s.Subscription(app.Name))
		s.Delete(widget.Definition())
		Expect(s.Run("uninstall", app.Name, "--delete-operator-groups", "--delete-operator-group-names", "another")).To(Pass(Stdout(app.CSV("1.0.0"))))
		Expect(s.CSVNames()).To(BeEmpty())
		Expect(s.OperatorGroups()).To(HaveLen(1))

		Expect(s.Run("uninstall", app.Name, "--delete-operator-group", "--delete-operator-group-names", "own-namespace")).To(Pass())
		expectBare(s)
	})

	It("works before approval, and when only the CSV is gone", func() {
		s.CreateOperatorGroup("own", s.Namespace)
		s.Subscribe(catalog, app.Name, Manual())
		s.AwaitPendingPlan(app.CSV("1.1.0"))
		Expect(s.Run("uninstall", app.Name)).To(Pass(Stdout(fmt.Sprintf("csv for package %q not found", app.Name))))
		Expect(s.Subscriptions()).To(BeEmpty())
		Eventually(s.InstallPlans).Should(BeEmpty())

		s.InstallPinned(catalog, app.Name, app.CSV("1.1.0"))
		s.Delete(s.CSV(app.CSV("1.1.0")))
		Expect(s.Run("uninstall", app.Name, "--delete-all")).To(Pass())
		Expect(hasCRD(s, widget)).To(BeFalse())
		expectBare(s)
	})

	It("removes a CSV that an approved plan is only now creating", func() {
		s.CreateOperatorGroup("own", s.Namespace)
		s.Subscribe(catalog, app.Name, Manual())
		s.Approve(s.AwaitPendingPlan(app.CSV("1.1.0")))

		Expect(s.Run("uninstall", app.Name, "-X")).To(Pass())
		Consistently(s.CSVNames, "5s").Should(BeEmpty())
		Expect(hasCRD(s, widget)).To(BeFalse())
	})
})
