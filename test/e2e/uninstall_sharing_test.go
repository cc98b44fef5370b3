package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("uninstall among other operators", Label("uninstall"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("keeps another tenant's CRDs and objects", func() {
		widget, policy := s.CRD("Widget"), s.CRD("Policy").ClusterScoped()
		app := s.Package("app", fixture.Owns(widget, policy)).Channel("stable", "1.0.0")
		catalog, tenant := s.Global().Publish(app), s.In(s.NewNamespace("tenant"))
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		tenant.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		mine, theirs, shared := s.CreateOperand(widget, "mine", `{}`), tenant.CreateOperand(widget, "theirs", `{}`), s.CreateOperand(policy, "shared", `{}`)

		Expect(s.Run("uninstall", app.Name, "-X", "-y")).To(Pass(Stderr(
			"Keep CustomResourceDefinition "+widget.Name()+": "+app.Name+" in namespace "+tenant.Namespace+" also owns it", "Keep Policy shared")))
		Expect([]bool{s.Exists(mine), tenant.Exists(theirs), s.Exists(shared)}).To(Equal([]bool{false, true, true}))
		expectBare(s)
		expectRunning(tenant, app.CSV("1.0.0"))

		By("keeping a CRD with objects that no installation watches")
		stray := s.CreateOperand(widget, "stray", `{}`)
		Expect(tenant.Run("uninstall", app.Name, "-X", "-y")).To(Pass(Stderr("outside this operator's scope: Widget " + s.Namespace + "/stray")))
		Expect([]bool{s.Exists(stray), tenant.Exists(theirs), hasCRD(s, policy)}).To(Equal([]bool{true, false, false}))
	})

	It("keeps the data of an installation that has no CSV yet", func() {
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0")
		catalog, next := s.Global().Publish(app), s.In(s.NewNamespace("next"))
		s.CreateOperatorGroup("all")
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		next.CreateOperatorGroup("own", next.Namespace)
		next.Subscribe(catalog, app.Name, Manual())
		theirs := next.CreateOperand(widget, "theirs", `{}`)

		Expect(s.Run("uninstall", app.Name, "--delete-add", "-y")).To(Pass(Stderr(next.Namespace + " also manages it")))
		Expect(next.Exists(theirs)).To(BeTrue())
		expectBare(s)
	})

	It("refuses to remove a dependency, and keeps its CRD and group when overruled", func() {
		store := s.CRD("Store")
		db, app := s.Package("db", fixture.Owns(store)).Channel("stable", "1.0.0"), s.Package("app", fixture.RequiresAPI(store)).Channel("stable", "1.0.0")
		s.Publish(app, db)
		Expect(s.Run("install", app.Name, "--install-mode", "OwnNamespace")).To(Pass())

		Expect(s.Run("uninstall", db.Name)).To(FailWith(app.Name+" in namespace "+s.Namespace+" requires", "--ignore-dependents"))
		expectRunning(s, app.CSV("1.0.0"), db.CSV("1.0.0"))

		Expect(s.Run("uninstall", db.Name, "--ignore-dependents", "-X")).To(Pass(Stderr("requires it", "it also serves "+app.Name)))
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("1.0.0")))
		Expect(hasCRD(s, store)).To(BeTrue())
		Expect(s.OperatorGroups()).To(HaveLen(1))
	})

	It("reports unused dependencies, and removes them on request", func() {
		store := s.CRD("Store")
		disk := s.Package("disk").Channel("stable", "1.0.0")
		db := s.Package("db", fixture.Owns(store), fixture.RequiresPackage(disk.Name, ">0.0.0")).Channel("stable", "1.0.0")
		app := s.Package("app", fixture.RequiresAPI(store)).Channel("stable", "1.0.0")
		s.Publish(app, db, disk)
		Expect(s.Run("install", app.Name, "--install-mode", "OwnNamespace")).To(Pass())
		data := s.CreateOperand(store, "data", `{}`)

		Expect(s.Run("uninstall", app.Name, "--dry-run")).To(Pass(Stdout("dependency "+db.Name+" is now unused", "dependency "+disk.Name+" is now unused")))
		Expect(s.Run("uninstall", app.Name, "--delete-dependencies")).To(FailWith(db.Name, "Store "+s.Namespace+"/data"))
		Expect(s.CSVNames()).To(HaveLen(3))

		s.Delete(data)
		Expect(s.Run("uninstall", app.Name, "--delete-dependencies", "--delete-operator-groups")).To(Pass())
		expectBare(s)
		Expect(hasCRD(s, store)).To(BeTrue())
	})

	It("removes a shared plan that would bring the operator back", func() {
		stays, goes := s.Package("stays").Channel("stable", "1.0.0", "1.1.0"), s.Package("goes").Channel("stable", "1.0.0")
		catalog := s.Publish(stays, goes)
		s.InstallPinned(catalog, stays.Name, stays.CSV("1.0.0"))
		s.AwaitPendingPlan(stays.CSV("1.1.0"))
		s.Subscribe(catalog, goes.Name, Manual())
		shared := s.AwaitPendingPlan(goes.CSV("1.0.0"))

		Expect(s.Run("uninstall", goes.Name)).To(Pass())
		Expect(s.Exists(shared)).To(BeFalse())
		expectPinned(s, stays.CSV("1.0.0"), stays.CSV("1.1.0"))
	})
})
