package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("upgrade and the approval policy", Label("upgrade"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	automatic := func(app *fixture.PackageBuilder, channel, version string) {
		GinkgoHelper()
		s.CreateOperatorGroup("own", s.Namespace)
		s.Subscribe(s.Publish(app), app.Name, OnChannel(channel))
		s.AwaitCSV(app.CSV(version), "Succeeded")
		s.AwaitSubscription(app.Name, HaveField("Status.InstalledCSV", app.CSV(version)))
	}

	It("deals with the waiting plan on a change to Automatic, and changes back", func() {
		app, catalog := publishApp(s, "1.0.0", "1.1.0")
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		s.AwaitPendingPlan(app.CSV("1.1.0"))

		Expect(s.Run("upgrade", app.Name, "--approval", "automatic")).To(Pass(Stdout(resultLine(app, "upgraded", "1.1.0"))))
		Expect(s.Subscription(app.Name)).To(havePolicy("Automatic"))
		Expect(s.Run("upgrade", app.Name, "--approval", "Manual")).To(Pass())
		Expect(s.Subscription(app.Name)).To(havePolicy("Manual"))
	})

	It("holds an Automatic Subscription while it works, so that nothing runs unchecked", func() {
		app := s.Package("app").Channel("old", "1.0.0").Channel("bad", "1.0.0", "2.0.0").Channel("late", "1.0.0", "1.1.0", "1.2.0").
			Version("2.0.0", fixture.Selector("changed", "yes")).Version("1.2.0", fixture.NativeAPI("apps", "v1", "Deployment"), fixture.Selector("changed", "yes"))
		automatic(app, "old", "1.0.0")

		By("putting all back when the first hop is refused")
		Expect(s.Run("upgrade", app.Name, "-c", "bad")).To(FailWith("deployment-selector"))
		Expect(s.Subscription(app.Name)).To(And(havePolicy("Automatic"), HaveField("Spec.Channel", "old")))
		Consistently(s.CSVNames, "5s").Should(ConsistOf(app.CSV("1.0.0")))

		By("keeping the hold when a later hop is")
		Expect(s.Run("upgrade", app.Name, "-c", "late")).To(FailWith("deployment-selector", "stays on Manual"))
		Expect(s.Subscription(app.Name)).To(And(HaveField("Spec.InstallPlanApproval", v1alpha1.ApprovalManual),
			HaveField("ObjectMeta.Annotations", HaveKeyWithValue("kubectl-operator.github.io/intended-approval", "Automatic"))))
		expectPinned(s, app.CSV("1.1.0"), app.CSV("1.2.0"))
	})

	It("does not hand a plan that fails the preflight over to Automatic", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.InstallModes(fixture.AllNamespaces))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))

		Expect(s.Run("upgrade", app.Name, "-a", "Automatic", "-v", "1.0.0")).To(FailWith("install mode OwnNamespace"))
		Expect(s.Subscription(app.Name)).To(havePolicy("Manual"))
		expectPinned(s, app.CSV("1.0.0"), app.CSV("2.0.0"))
	})

	It("pins an operator that is failing", func() {
		app := s.Package("app", fixture.MissingOperatorImage()).Channel("stable", "1.0.0")
		s.CreateOperatorGroup("own", s.Namespace)
		s.Subscribe(s.Publish(app), app.Name)
		s.AwaitCSV(app.CSV("1.0.0"), "Installing")

		Expect(s.Run("upgrade", app.Name, "-a", "Manual", "--timeout", "8s")).To(FailWith("timed out"))
		Expect(s.Subscription(app.Name)).To(havePolicy("Manual"))
	})

	It("restores Automatic after a switch of channel, but pins at a version", func() {
		app := s.Package("app").Channel("v1", "1.0.0").Channel("v2", "1.0.0", "2.0.0").Channel("v3", "2.0.0", "3.0.0", "3.1.0")
		automatic(app, "v1", "1.0.0")

		Expect(s.Run("upgrade", app.Name, "-c", "v2")).To(Pass(Stdout(resultLine(app, "upgraded", "2.0.0"))))
		Expect(s.Subscription(app.Name)).To(havePolicy("Automatic"))

		Expect(s.Run("upgrade", app.Name, "-c", "v3", "-v", "3.0.0")).To(Pass(Stderr("changes from Automatic to Manual")))
		Expect(s.Subscription(app.Name)).To(havePolicy("Manual"))
		expectPinned(s, app.CSV("3.0.0"), app.CSV("3.1.0"))
	})
})
