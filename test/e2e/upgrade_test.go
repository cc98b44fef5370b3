package e2e_test

import (
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("upgrade", Label("upgrade"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("shows the path, and stops at a version, after some steps, or at the head", func() {
		app, catalog := publishApp(s, "1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0")
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"), Named("by-another-name"))

		admin := s.NewAdmin()
		Expect(s.As(admin).Run("upgrade", app.Name, "--dry-run")).To(Pass(Stdout("1.0.0 → 1.1.0 → 1.2.0 → 1.3.0 → 1.4.0")))
		Expect(s.As(admin).Run("upgrade", app.Name, "--dry-run=server", "-v", "1.2.0", "-o", "jsonpath={.routes[0].path[*].version}")).
			To(Pass(StdoutShould(Equal("1.1.0 1.2.0"))))
		Expect(s.As(admin).Run("upgrade", "by-another-name")).To(FailWith("package " + app.Name))
		Expect(writesOf(admin)).To(BeEmpty())

		Expect(s.Run("upgrade", app.Name, "--version", "1.2.0")).To(Pass(StdoutShould(Equal(resultLine(app, "upgraded", "1.2.0")))))
		expectRunning(s, app.CSV("1.2.0"))
		expectPinned(s, app.CSV("1.2.0"), app.CSV("1.3.0"))
		Expect(s.Run("upgrade", app.Name, "--version", "1.2.0")).To(Pass(Stdout(resultLine(app, "unchanged", "1.2.0"))))

		Expect(s.Run("upgrade", app.Name, "--steps", "1")).To(Pass(Stdout(resultLine(app, "upgraded", "1.3.0"))))
		Expect(s.Run("upgrade", app.Name)).To(Pass(Stdout(resultLine(app, "upgraded", "1.4.0"))))
		Expect(s.Run("upgrade", app.Name)).To(Pass(Stdout(resultLine(app, "unchanged", "1.4.0"))))
		Expect(s.Subscription(app.Name)).To(havePolicy("Manual"))
	})

	It("gets past OLM's stall after a slow rollout, and past kill -9", func() {
		RequireTestCluster("it needs a slow operator")
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0", "1.2.0").Version("1.1.0", fixture.SlowOperator(22*time.Second))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))

		s.Start("upgrade", app.Name).AwaitOutput("Wait until " + app.CSV("1.1.0")).Signal(os.Kill).Wait()
		Expect(s.Run("upgrade", app.Name)).To(Pass(Stdout(resultLine(app, "upgraded", "1.2.0"))))
		expectRunning(s, app.CSV("1.2.0"))
		Expect(s.Subscription(app.Name)).To(havePolicy("Manual"))
	})

	It("refuses a target that OLM would not stop at, before changing anything", func() {
		app := s.Package("app").Channel("stable", "0.9.0", "1.0.0", "1.1.0", "1.2.0").Channel("careful", "1.0.0", "1.1.0").Channel("apart", "2.0.0").
			Version("1.2.0", fixture.SkipRange(">=1.0.0 <1.2.0"))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"), OnChannel("stable"))
		admin := s.As(s.NewAdmin())
		before := s.Subscription(app.Name).Generation

		Expect(admin.Run("upgrade", app.Name, "-v", "1.1.0")).To(FailWith("jump over 1.1.0", "reachable: 1.2.0", "--channel careful --version 1.1.0"))
		Expect(admin.Run("upgrade", app.Name, "-v", "0.9.0")).To(FailWith("does not downgrade", "--operand-strategy=ignore", "--version 0.9.0"))
		Expect(admin.Run("upgrade", app.Name, "-c", "apart")).To(FailWith("no upgrade path leads from 1.0.0 to 2.0.0", "--channel apart --version 2.0.0"))
		Expect(admin.Run("upgrade", app.Name, "-v", "2.0.0")).To(FailWith("to 2.0.0", "reachable: 1.2.0"))
		Expect(admin.Run("upgrade", app.Name, "-c", "carful")).To(FailWith("did you mean careful?"))
		Expect(s.Subscription(app.Name).Generation).To(Equal(before))
		expectPinned(s, app.CSV("1.0.0"), app.CSV("1.2.0"))

		By("switching channels while the old channel's plan waits")
		Expect(s.Run("upgrade", app.Name, "-c", "careful")).To(Pass(Stdout(resultLine(app, "upgraded", "1.1.0")),
			Stderr("1.2.0 in channel stable", "2.0.0 in channel apart, with no upgrade path")))
		Expect(s.Subscription(app.Name).Spec.Channel).To(Equal("careful"))
		Expect(s.InstallPlans()).To(HaveEach(HaveField("Spec.Approved", true)))
		expectRunning(s, app.CSV("1.1.0"))
	})

	It("switches to a channel whose head is installed, and drops the old channel's plan", func() {
		app := s.Package("app").Channel("fast", "1.0.0", "2.0.0").Channel("lts", "1.0.0")
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"), OnChannel("fast"))
		old := s.AwaitPendingPlan(app.CSV("2.0.0"))

		Expect(s.Run("upgrade", app.Name, "-c", "lts")).To(Pass(Stdout(`switched to channel "lts"`)))
		Expect(s.Exists(old)).To(BeFalse())
		s.AwaitSubscription(app.Name, HaveField("Spec.Channel", "lts"), HaveField("Status.CurrentCSV", Not(Equal(app.CSV("2.0.0")))))

		By("switching back, which OLM must still be able to resolve")
		Expect(s.Run("upgrade", app.Name, "-c", "fast")).To(Pass(Stdout(resultLine(app, "upgraded", "2.0.0"))))
	})

	It("replaces a waiting plan that a new release has overtaken", func() {
		app, catalog := publishApp(s, "1.0.0", "1.1.0")
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		overtaken := s.AwaitPendingPlan(app.CSV("1.1.0"))
		app.Channel("stable", "1.1.1").Version("1.1.1", fixture.Replaces("1.0.0"), fixture.Skips("1.1.0"))
		catalog.Republish()

		Expect(s.Run("upgrade", app.Name)).To(Pass(Stdout(resultLine(app, "upgraded", "1.1.1"))))
		Expect(s.Exists(overtaken)).To(BeFalse())
		Expect(s.InstallPlans()).NotTo(ContainElement(HaveField("Spec.ClusterServiceVersionNames", ContainElement(app.CSV("1.1.0")))))
	})

	It("does not fall back to the starting version when the CSV was deleted", func() {
		app, catalog := publishApp(s, "1.0.0", "1.1.0")
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		Expect(s.Run("upgrade", app.Name)).To(Pass())
		s.Delete(s.CSV(app.CSV("1.1.0")))

		for _, verb := range []string{"install", "upgrade", "approve"} {
			Expect(s.Run(verb, app.Name)).To(FailWith(app.CSV("1.1.0")+" has been deleted", "debug "+app.Name+" --fix"))
		}
		Expect(s.CSVNames()).To(BeEmpty())
	})

	It("stops at a hop that does not come up, and says why", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0", "1.2.0").Version("1.1.0", fixture.MissingOperatorImage())
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))

		Expect(s.Run("upgrade", app.Name)).To(FailWith("ImagePullBackOff", "same command again"))
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("1.0.0"), app.CSV("1.1.0")))

		By("uninstalling in mid-upgrade")
		Expect(s.Run("uninstall", app.Name)).To(Pass(Stdout(app.CSV("1.0.0"), app.CSV("1.1.0"))))
		Expect(s.CSVNames()).To(BeEmpty())
	})
})
