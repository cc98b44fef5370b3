package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("install's namespace and OperatorGroup", Label("install"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("follows the suggested namespace and its template, unless -n says otherwise", func() {
		suggested := s.Name("suggested")
		app := s.Package("app", fixture.SuggestedNamespaceTemplate(metav1.ObjectMeta{Name: suggested, Labels: map[string]string{"monitored": "true"}})).
			Channel("stable", "1.0.0")
		s.Global().Publish(app)

		Expect(s.Run("install", app.Name, "--dry-run", "-n", s.Namespace)).To(Pass(Stdout("into namespace " + s.Namespace)))
		Expect(s.Run("install", app.Name, "-n", s.Name("absent"))).To(FailWith("does not exist", "--create-namespace"))
		Expect(hasNamespace(s, s.Name("absent"))).To(BeFalse())

		Expect(s.Run("install", app.Name)).To(Pass())
		expectRunning(s.In(suggested), app.CSV("1.0.0"))
		Expect(s.Kubectl("get", "namespace", suggested, "--show-labels")).To(Pass(Stdout("monitored=true")))
		Expect(s.Run("install", app.Name)).To(Pass(StdoutShould(Equal(resultLine(app, "installed", "1.0.0")))))
		Expect(s.Run("upgrade", app.Name)).To(FailWith(`but in "`+suggested+`"`, "-n "+suggested))
		Expect(s.Run("uninstall", app.Name)).To(FailWith(`but in "` + suggested + `"`))
		expectBare(s)
	})

	It("stays where the catalog is visible, or where the operator already is", func() {
		suggestion := fixture.SuggestedNamespace(s.Name("suggested"))
		local, global := s.Package("local", suggestion).Channel("stable", "1.0.0"), s.Package("global", suggestion).Channel("stable", "1.0.0")
		s.Publish(local)
		s.InstallPinned(s.Global().Publish(global), global.Name, global.CSV("1.0.0"), Named("by-another-name"))

		Expect(s.Run("install", local.Name, "--dry-run")).To(Pass(Stdout("into namespace "+s.Namespace), Stderr("not visible from there")))
		Expect(s.Run("install", global.Name)).To(Pass(StdoutShould(Equal(resultLine(global, "installed", "1.0.0")))))
		Expect(hasNamespace(s, s.Name("suggested"))).To(BeFalse())
	})

	It("makes the group that the flags ask for, if the version supports it", func() {
		app := s.Package("app", fixture.InstallModes(fixture.SingleNamespace, fixture.MultiNamespace)).Channel("stable", "1.0.0")
		s.Publish(app)
		a, b := s.NewNamespace("a"), s.NewNamespace("b")

		Expect(s.Run("install", app.Name)).To(FailWith("--watch"))
		Expect(s.Run("install", app.Name, "-w", s.Namespace)).To(FailWith("install mode OwnNamespace"))
		Expect(s.Run("install", app.Name, "--install-mode", "MultiNamespace="+a+","+s.Namespace)).To(FailWith("install mode OwnNamespace"))
		Expect(s.Run("install", app.Name, "--install-mode", "AllNamespaces")).To(FailWith("install mode AllNamespaces"))
		Expect(s.Run("install", app.Name, "-w", a, "--create-operator-group=false")).To(FailWith("no OperatorGroup"))
		Expect(s.Run("install", app.Name, "--install-mode", "SingleNamespace=misspelled", "--dry-run")).To(Pass(Stderr(`"misspelled", which does not exist`)))
		expectBare(s)

		Expect(s.Run("install", app.Name, "-w", b+", "+a)).To(Pass())
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", ConsistOf(a, b))))
		expectRunning(s, app.CSV("1.0.0"))
	})

	It("brings back a lost group as it was", func() {
		app, catalog := publishApp(s, "1.0.0")
		watched := s.NewNamespace("watched")
		group := s.CreateOperatorGroup("lost", watched)
		s.InstallPinned(catalog, app.Name, app.CSV("1.0.0"))
		s.Delete(group)
		s.AwaitCSV(app.CSV("1.0.0"), "Failed")

		Expect(s.Run("install", app.Name)).To(Pass())
		Expect(s.OperatorGroups()).To(ConsistOf(HaveField("Spec.TargetNamespaces", []string{watched})))
	})

	It("uses an existing group only if it matches, and never edits it", func() {
		app := s.Package("app").Channel("stable", "1.0.0")
		wide := s.Package("wide", fixture.InstallModes(fixture.AllNamespaces)).Channel("stable", "1.0.0")
		s.Publish(app, wide)
		a, b := s.NewNamespace("a"), s.NewNamespace("b")
		group, second := s.CreateOperatorGroup("theirs", a), s.CreateOperatorGroup("second")

		Expect(s.Run("install", app.Name)).To(FailWith("2 OperatorGroups", "theirs", "second"))
		s.Delete(second)
		Expect(s.Run("install", app.Name, "-w", b)).To(FailWith("SingleNamespace="+a, "SingleNamespace="+b))
		Expect(s.Run("install", app.Name, "--install-mode", "OwnNamespace")).To(FailWith("not to OwnNamespace"))
		Expect(s.Run("install", wide.Name)).To(FailWith("install mode SingleNamespace"))
		Expect(s.Subscriptions()).To(BeEmpty())

		Expect(s.Run("install", app.Name, "-C")).To(Pass(StdoutShould(Not(ContainSubstring("operatorgroup")))))
		Expect(s.OperatorGroups()).To(ConsistOf(And(HaveField("ObjectMeta.UID", group.UID), HaveField("ObjectMeta.Generation", group.Generation))))
	})
})
