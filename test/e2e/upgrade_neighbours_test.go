package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("upgrade among other operators", Label("upgrade"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	// pinTogether installs 1.0.0 of each through one plan, so that their next hops share one too.
	pinTogether := func(packages ...*fixture.PackageBuilder) {
		GinkgoHelper()
		var contents []fixture.Content
		for _, pkg := range packages {
			contents = append(contents, pkg)
		}
		catalog := s.Publish(contents...)
		for _, pkg := range packages {
			s.Subscribe(catalog, pkg.Name, Manual(), OnChannel("stable"), StartingCSV(pkg.CSV("1.0.0")))
		}
		s.CreateOperatorGroup("own", s.Namespace)
		plan := s.AwaitPendingPlan(packages[0].CSV("1.0.0"))
		Expect(plan.Spec.ClusterServiceVersionNames).To(HaveLen(len(packages)))
		s.Approve(plan)
		for _, pkg := range packages {
			s.AwaitCSV(pkg.CSV("1.0.0"), "Succeeded")
		}
	}

	It("moves a neighbour only by name, or after a yes at a terminal", func() {
		a, b := s.Package("a").Channel("stable", "1.0.0", "1.1.0", "1.2.0"), s.Package("b").Channel("stable", "1.0.0", "1.1.0", "1.2.0")
		pinTogether(a, b)
		shared := s.AwaitPendingPlan(b.CSV("1.1.0"))

		Expect(s.Run("upgrade", a.Name, "--yes")).To(FailWith("upgrade "+b.Name+" from 1.0.0 to 1.1.0", "--also-upgrade "+b.Name))
		Expect(s.StartOnTerminal("upgrade", a.Name).Answer("[y/N]", "").Wait()).To(ExitWith(1, Stdout("--also-upgrade")))
		expectRunning(s, a.CSV("1.0.0"), b.CSV("1.0.0"))

		Expect(s.StartOnTerminal("upgrade", a.Name, "--steps", "1").Answer("[y/N]", "y").Wait()).To(Pass())
		expectRunning(s, a.CSV("1.1.0"), b.CSV("1.1.0"))
		Expect(s.Exists(shared)).To(BeTrue())
		Expect(shared.Spec.ClusterServiceVersionNames).To(ConsistOf(a.CSV("1.1.0"), b.CSV("1.1.0")))

		Expect(s.Run("upgrade", a.Name, "--also-upgrade", b.Name)).To(Pass(Stdout(resultLine(a, "upgraded", "1.2.0"))))
	})

	It("takes the plan that moves only its operator, and removes the one that this makes stale", func() {
		app, late := s.Package("app").Channel("stable", "1.0.0", "1.1.0"), s.Package("late").Channel("stable", "1.0.0")
		catalog := s.Publish(app, late)
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		s.AwaitPendingPlan(app.CSV("1.1.0"))
		s.Subscribe(catalog, late.Name, Manual())
		both := s.AwaitPendingPlan(late.CSV("1.0.0"))

		Expect(s.Run("upgrade", app.Name)).To(Pass())
		expectRunning(s, app.CSV("1.1.0"))
		Expect(s.Exists(both)).To(BeFalse())
		Expect(s.AwaitPendingPlan(late.CSV("1.0.0")).Spec.ClusterServiceVersionNames).To(HaveLen(1))
	})

	It("never approves a plan that lists a passed version", func() {
		app, late := s.Package("app").Channel("stable", "1.0.0", "1.1.0"), s.Package("late").Channel("stable", "1.0.0")
		catalog := s.Publish(app, late)
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		own := s.AwaitPendingPlan(app.CSV("1.1.0"))
		s.Subscribe(catalog, late.Name, Manual())
		stale := s.AwaitPendingPlan(late.CSV("1.0.0"))
		s.Approve(own)
		Eventually(s.CSVNames).Should(ConsistOf(app.CSV("1.1.0")))

		Expect(s.Run("approve")).To(Pass(Stdout(stale.Name, app.CSV("1.1.0")+" is already installed")))
		Expect(s.Run("approve", late.Name)).To(Pass(Stdout(resultLine(late, "installed", "1.0.0"))))
		Expect(s.Exists(stale)).To(BeFalse())
	})

	It("upgrades all, and reports those that cannot follow", func() {
		a, b := s.Package("a").Channel("stable", "1.0.0", "1.1.0", "1.2.0"), s.Package("b").Channel("stable", "1.0.0", "2.0.0").Channel("apart", "9.0.0")
		pinTogether(a, b)

		Expect(s.Run("upgrade", "--all", "--dry-run")).To(Pass(Stdout("1.0.0 → 1.1.0 → 1.2.0", "1.0.0 → 2.0.0")))
		Expect(s.Run("upgrade", "--all")).To(Pass(Stdout(resultLine(a, "upgraded", "1.2.0"), resultLine(b, "upgraded", "2.0.0"))))
		expectRunning(s, a.CSV("1.2.0"), b.CSV("2.0.0"))
		Expect(s.Run("upgrade", "--all")).To(Pass())
		Expect(s.In(s.NewNamespace("empty")).Run("upgrade", "--all")).To(Pass())

		stranded := s.Subscription(b.Name)
		s.Update(stranded, func() { stranded.Spec.Channel = "apart" })
		Expect(s.Run("upgrade", "--all")).To(And(FailWith(b.Name+" is kept back", "from 2.0.0 to 9.0.0"), Stdout(resultLine(a, "unchanged", "1.2.0"))))
	})

	It("keeps to --steps with --all, although one operator has a plan of its own", func() {
		a, b := s.Package("a").Channel("stable", "1.0.0", "1.1.0", "1.2.0"), s.Package("b").Channel("stable", "1.0.0").Channel("next", "1.0.0", "1.1.0")
		pinTogether(a, b)
		s.AwaitPendingPlan(a.CSV("1.1.0"))
		second := s.Subscription(b.Name)
		s.Update(second, func() { second.Spec.Channel = "next" })
		s.AwaitSubscription(b.Name, HaveField("Status.CurrentCSV", b.CSV("1.1.0")))

		Expect(s.Run("upgrade", "--all", "--steps", "1")).To(Pass())
		expectRunning(s, a.CSV("1.1.0"), b.CSV("1.1.0"))
		Expect(s.Run("upgrade", "--all", "-n", s.Name("absent"))).To(FailWith("does not exist"))
	})

	It("says which dependent holds an operator back, and moves both with --all", func() {
		db := s.Package("db").Channel("stable", "1.0.0", "2.0.0", "3.0.0")
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").
			Version("1.0.0", fixture.RequiresPackage(db.Name, "1.0.0")).Version("2.0.0", fixture.RequiresPackage(db.Name, "2.0.0"))
		s.InstallPinned(s.Publish(app, db), app.Name, app.CSV("1.0.0"))
		s.AwaitCSV(db.CSV("1.0.0"), "Succeeded")

		Expect(s.Run("upgrade", db.Name)).To(FailWith(app.CSV("2.0.0")+" requires package "+db.Name+" 2.0.0", "reachable: 2.0.0"))
		Expect(s.Run("upgrade", app.Name)).To(FailWith("--also-upgrade " + db.Name))
		Expect(s.Run("upgrade", "--all")).To(Pass(Stderr(db.Name + " is kept back")))
		expectRunning(s, app.CSV("2.0.0"), db.CSV("2.0.0"))
		Expect(s.Subscription(db.Name).Spec.InstallPlanApproval).To(Equal(v1alpha1.ApprovalAutomatic))
	})
})
