package e2e_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("install among other operators", Label("install"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("shows, awaits and reports dependencies, whose APIs count as present", func() {
		RequireTestCluster("it needs a slow operator")
		store := s.CRD("Store")
		db := s.Package("db", fixture.Owns(store), fixture.SlowOperator(8*time.Second)).Channel("stable", "1.0.0", "2.0.0")
		app := s.Package("app", fixture.RequiresPackage(db.Name, "<2.0.0"), fixture.NativeAPI(s.Group, "v1", "Store")).Channel("stable", "1.0.0")
		s.Publish(app)
		s.Global().Publish(db)

		Expect(s.Run("install", app.Name, "--dry-run")).To(Pass(Stderr(db.Name + " 1.0.0")))
		Expect(s.Run("install", app.Name)).To(Pass(Stdout(fmt.Sprintf("dependency %q installed; installed csv is %q", db.Name, db.CSV("1.0.0")))))
		expectRunning(s, app.CSV("1.0.0"), db.CSV("1.0.0"))
	})

	It("refuses up front what cannot work", func() {
		one := func(base string, option fixture.Option) *fixture.PackageBuilder {
			return s.Package(base, option).Channel("stable", "1.0.0")
		}
		native, future := one("native", fixture.NativeAPI(s.Group, "v1", "Route")), one("future", fixture.MinKubeVersion("9.0.0"))
		needy, picky := one("needy", fixture.RequiresAPI(s.CRD("Nobody"))), one("picky", fixture.InstallModes(fixture.OwnNamespace))
		parent := one("parent", fixture.RequiresPackage(picky.Name, ">0.0.0"))
		s.Publish(native, future, needy, picky, parent)
		admin := s.NewAdmin()

		Expect(s.As(admin).Run("install", native.Name)).To(FailWith("Route of "+s.Group+"/v1", "--skip-preflight=native-api"))
		Expect(s.As(admin).Run("install", future.Name)).To(FailWith("needs Kubernetes 9.0.0"))
		Expect(s.As(admin).Run("install", needy.Name)).To(FailWith("requires API Nobody.v1."+s.Group, "no catalog offers"))
		Expect(s.As(admin).Run("install", parent.Name)).To(FailWith(picky.CSV("1.0.0") + " does not support install mode AllNamespaces"))
		Expect(writesOf(admin)).To(BeEmpty())
	})

	It("refuses to clash with what is installed", func() {
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0")
		fork := s.Package("fork", fixture.Owns(widget)).Channel("stable", "1.0.0")
		s.InstallPinned(s.Global().Publish(app, fork), app.Name, app.CSV("1.0.0"))
		other := s.In(s.NewNamespace("other"))

		Expect(s.Run("install", fork.Name)).To(FailWith("error[clash]", "Widget.v1."+s.Group, app.CSV("1.0.0")))
		Expect(other.Run("install", app.Name)).To(FailWith(fmt.Sprintf("already installed in namespace %q", s.Namespace)))
		Expect(other.Run("install", fork.Name, "-w", s.Namespace)).To(FailWith("already provides APIs", "Widget.v1."+s.Group))
		Expect(other.Run("install", app.Name, "--install-mode", "OwnNamespace", "--dry-run")).To(Pass())
		expectBare(other)

		s.Delete(s.Subscription(app.Name))
		Expect(s.Run("install", app.Name)).To(FailWith("without a Subscription"))
		Expect(s.Subscriptions()).To(BeEmpty())
	})

	It("warns that a Manual install holds back Automatic neighbours", func() {
		app, neighbour := s.Package("app").Channel("stable", "1.0.0"), s.Package("neighbour").Channel("stable", "1.0.0")
		s.CreateOperatorGroup("own", s.Namespace)
		s.Subscribe(s.Publish(app, neighbour), neighbour.Name)
		s.AwaitCSV(neighbour.CSV("1.0.0"), "Succeeded")

		Expect(s.Run("install", app.Name)).To(Pass(Stderr("holds back the Automatic upgrades of " + neighbour.Name)))
	})

	It("moves a pinned neighbour only when it is named, and removes the plan that it refused", func() {
		app, pinned := s.Package("app").Channel("stable", "1.0.0"), s.Package("pinned").Channel("stable", "1.0.0", "1.1.0")
		s.InstallPinned(s.Publish(app, pinned), pinned.Name, pinned.CSV("1.0.0"))
		theirs := s.AwaitPendingPlan(pinned.CSV("1.1.0"))

		Expect(s.Run("install", app.Name, "--yes")).To(FailWith("would also move "+pinned.Name, "--also-upgrade "+pinned.Name, "another namespace"))
		Expect(s.Subscription(app.Name)).To(BeNil())
		Expect(s.InstallPlans()).NotTo(ContainElement(HaveField("Spec.ClusterServiceVersionNames", ContainElement(app.CSV("1.0.0")))))
		Expect(s.Exists(theirs)).To(BeTrue())
		Expect(s.OperatorGroups()).To(HaveLen(1))
		expectRunning(s, pinned.CSV("1.0.0"))

		Expect(s.Run("install", app.Name, "--also-upgrade", pinned.Name)).To(Pass(Stdout(pinned.CSV("1.1.0"))))
		expectRunning(s, app.CSV("1.0.0"), pinned.CSV("1.1.0"))
		Expect(s.Exists(theirs)).To(BeFalse(), "the neighbour's own plan is now a duplicate")
	})
})
