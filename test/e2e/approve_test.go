package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("approve and wait", Label("approve"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("serves a GitOps hook, again and again, and otherwise takes one hop", func() {
		app, catalog := publishApp(s, "1.0.0", "1.1.0", "1.2.0")
		Expect(s.Run("approve")).To(Pass(StdoutShould(BeEmpty()), Stderr("No resources found")))
		s.CreateOperatorGroup("own", s.Namespace)
		created := s.Subscribe(catalog, app.Name, Manual(), StartingCSV(app.CSV("1.0.0")), Named("from-git"))

		Expect(s.Run("approve", app.Name, "-v", "1.1.0")).To(FailWith("1.0.0", "1.1.0"))
		Expect(s.CSVNames()).To(BeEmpty())
		hook := []string{"approve", app.Name, "--version", "1.0.0"}
		Expect(s.Run(hook...)).To(Pass(Stderr("install "+app.Name+" 1.0.0", "1 ClusterServiceVersion")))
		next := s.AwaitPendingPlan(app.CSV("1.1.0"))
		Expect(s.Run(hook...)).To(Pass(Stdout(resultLine(app, "unchanged", "1.0.0"))))
		s.AwaitSubscription(app.Name, HaveField("Status.CurrentCSV", app.CSV("1.1.0")))

		Expect(s.Run("approve").Rows()).To(HaveExactElements(ContainElement("PACKAGE"), ContainElements(app.Name, app.CSV("1.0.0"), app.CSV("1.1.0"), next.Name)))
		Expect(s.In("default").Run("approve", "-A", "-o", "name")).To(Pass(Stdout(app.Name)))
		Expect(s.Run("approve", app.Name, "--dry-run")).To(Pass(Stderr("upgrade " + app.Name + " from 1.0.0 to 1.1.0")))
		Expect(s.Run("approve", app.Name, "-v", "1.2.0")).To(FailWith("next hop", "upgrade "+app.Name+" --version 1.2.0"))
		expectRunning(s, app.CSV("1.0.0"))

		Expect(s.Run("approve", app.Name)).To(Pass(Stdout(resultLine(app, "upgraded", "1.1.0"))))
		expectPinned(s, app.CSV("1.1.0"), app.CSV("1.2.0"))
		Expect(s.Run("approve", app.Name, "-v", "1.2.0")).To(Pass(Stdout(resultLine(app, "upgraded", "1.2.0"))))
		Expect(s.Run("approve", app.Name)).To(Pass(Stderr("Nothing waits")))
		Expect(s.Subscription(app.Name).Generation).To(Equal(created.Generation), "the spec is the GitOps tool's")
	})

	It("does not call an operator ready while one of its CRDs is missing", func() {
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0")
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))
		s.Pause(OLMOperator)
		s.Delete(widget.Definition())

		Expect(s.Run("wait", app.Name, "--timeout", "8s")).To(FailWith("CRD " + widget.Name() + " to be established"))
	})

	It("waits from before the Subscription exists, and takes a pin for ready", func() {
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0", "1.1.0")
		catalog := s.Publish(app)
		Expect(s.Run("wait", app.Name, "--timeout", "2s")).To(FailWith("timed out", "a Subscription to "+app.Name))
		first, second := s.Start("wait", app.Name).AwaitOutput("Wait until"), s.Start("wait", app.Name, "--version", "1.1.0")

		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		Expect(first.Wait()).To(Pass(Stdout(resultLine(app, "ready", "1.0.0"))))
		Expect(s.Kubectl("get", widget.Name())).To(Pass())
		pending := s.AwaitPendingPlan(app.CSV("1.1.0"))
		Expect(s.Run("wait", app.Name)).To(Pass())
		Expect(second.Running()).To(BeTrue())

		s.Approve(pending)
		Expect(second.Wait()).To(Pass(Stdout(resultLine(app, "ready", "1.1.0"))))
		expectRunning(s, app.CSV("1.1.0"))
		Expect(s.Run("wait", app.Name, "-v", "1.0.0")).To(FailWith("past 1.0.0"))
	})
})
