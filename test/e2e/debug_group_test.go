package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug: OperatorGroups", Label(StagesFaults), func() {
	It("finds none, and creates one that the pinned version supports", func() {
		s := NewScenario()
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").Version("1.0.0", fixture.InstallModes(fixture.OwnNamespace))
		s.Subscribe(s.Publish(app), app.Name, Manual(), StartingCSV(app.CSV("1.0.0")))
		debugFinds(s, "operator-group-missing", app.Name)

		By("changing nothing without consent")
		Expect(s.Run("debug", "--fix")).To(FailWith("Create OperatorGroup", "--yes", "nothing was changed"))
		Expect(s.Run("debug", "--fix", "--dry-run=server")).To(ExitWith(3, Stderr("(OwnNamespace)", "Dry run")))
		Expect(s.StartOnTerminal("debug", "--fix").Answer("[y/N]", "n").Wait()).To(ExitWith(1))
		Expect(s.OperatorGroups()).To(BeEmpty())

		Expect(s.StartOnTerminal("debug", "--fix").Answer("[y/N]", "y").Wait().Plain()).To(Stdout("created", "approval-needed"))
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", ConsistOf(s.Namespace))))
		Expect(debugFinds(s, "approval-needed")).To(debugSays(app.CSV("1.0.0")))
	})

	It("makes one finding of a second group that breaks several operators, and restores a deleted one", func() {
		s := NewScenario()
		first := s.CreateOperatorGroup("first", s.Namespace)
		a, b := s.Package("a").Channel("stable", "1.0.0"), s.Package("b").Channel("stable", "1.0.0")
		source := s.Publish(a, b)
		s.Subscribe(source, a.Name)
		s.Subscribe(source, b.Name)
		s.AwaitCSV(a.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
		s.AwaitCSV(b.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
		Eventually(s.InstallPlans).Should(HaveEach(HaveField("Status.Phase", v1alpha1.InstallPlanPhaseComplete)))
		second := s.CreateOperatorGroup("second")
		s.AwaitCSV(a.CSV("1.0.0"), v1alpha1.CSVPhaseFailed)
		s.AwaitCSV(b.CSV("1.0.0"), v1alpha1.CSVPhaseFailed)

		finding := debugFinds(s, "operator-group-multiple")
		Expect(finding).To(And(debugSays("first", "second", a.Name, b.Name), debugExplains("csv-failed")))
		Expect(finding.Fix.Commands).To(ConsistOf(ContainSubstring("delete operatorgroup second")))
		Expect(s.Run("debug")).To(ExitWith(3, Stdout("1 error (2 operators")))

		s.Delete(second)
		s.Delete(first)
		debugFinds(s, "operator-group-missing")
		debugRepairs(s)
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", ConsistOf(s.Namespace))))
		s.AwaitCSV(a.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
	})

	It("finds an unsupported install mode, and then a selector that matches nothing", func() {
		s := NewScenario()
		debugSubscribed(s, fixture.InstallModes(fixture.AllNamespaces))
		Expect(debugFinds(s, "install-mode-unsupported")).To(And(debugSays("OwnNamespace", "supported: AllNamespaces"), debugExplains("csv-failed")))

		group := &s.OperatorGroups()[0]
		s.Update(group, func() {
			group.Spec.TargetNamespaces, group.Spec.Selector = nil, &metav1.LabelSelector{MatchLabels: map[string]string{"team": s.ID}}
		})
		Expect(debugFinds(s, "operator-group-selects-nothing")).To(debugSays("team=" + s.ID))
	})

	It("finds the rival in another namespace that provides the same API", func() {
		s := NewScenario()
		other := s.In(s.NewNamespace("other"))
		app := s.Package("app", fixture.Owns(s.CRD("Widget"))).Channel("stable", "1.0.0")
		source := s.Global().Publish(app)
		other.CreateOperatorGroup("rival", s.NewNamespace("shared"))
		other.Subscribe(source, app.Name)
		other.AwaitCSV(app.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
		s.CreateOperatorGroup("late", s.Name("shared"))
		s.Subscribe(source, app.Name)

		Expect(debugFinds(s, "operator-groups-overlap")).To(debugSays(other.Namespace+"/rival", "Widget.v1."+s.Group))
	})

	It("finds a group with static APIs", func() {
		s := NewScenario()
		s.Create(&operatorsv1.OperatorGroup{
			ObjectMeta: metav1.ObjectMeta{Name: "static"},
			Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{s.Namespace}, StaticProvidedAPIs: true},
		})
		app, source := debugApp(s, fixture.Owns(s.CRD("Widget")))
		s.Subscribe(source, app.Name)

		debugPaste(s, debugFinds(s, "operator-group-static"))
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.StaticProvidedAPIs", false)))
	})

	It("finds that the group's service account is missing, and then that it is too weak", func() {
		s := NewScenario()
		s.Create(&operatorsv1.OperatorGroup{
			ObjectMeta: metav1.ObjectMeta{Name: "scoped"},
			Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{s.Namespace}, ServiceAccountName: "installer"},
		})
		app, source := debugApp(s)
		s.Subscribe(source, app.Name)

		debugPaste(s, debugFinds(s, "operator-group-account-missing"))
		// OLM may have stopped retrying the group and the plan by now, until they change.
		Expect(s.Kubectl("annotate", "operatorgroup", "scoped", "touched=yes")).To(Pass())
		Eventually(s.OperatorGroups).Should(ConsistOf(HaveField("Status.Namespaces", Not(BeEmpty()))))
		Expect(s.Kubectl("annotate", "installplans", "--all", "touched=yes")).To(Pass())
		Expect(debugFinds(s, "install-plan-forbidden")).To(debugSays("installer", "cannot create"))
	})
})
