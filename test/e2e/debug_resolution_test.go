package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug: resolution", Label(StagesFaults), func() {
	var s *Scenario
	BeforeEach(func() {
		s = NewScenario()
		s.CreateOperatorGroup("own", s.Namespace)
	})

	It("translates a wrong package, channel and starting version", func() {
		app, source := debugApp(s)
		subscription := s.Subscribe(source, app.Name+"x", OnChannel("stabel"), StartingCSV("1.0.0"))
		Expect(debugFinds(s, "package-not-found")).To(And(debugSays("did you mean "+app.Name+"?"), debugExplains("resolution-failed")))

		s.Update(subscription, func() { subscription.Spec.Package = app.Name })
		finding := debugFinds(s, "channel-not-found")
		Expect(finding).To(debugSays(`"stabel"`, "channels: stable"))

		debugPaste(s, finding)
		Expect(debugFinds(s, "starting-csv-not-found")).To(debugSays("the channel has: " + app.CSV("1.0.0")))
	})

	It("blames a neighbour's broken Subscription", func() {
		app, source := debugApp(s)
		s.Subscribe(source, "neighbour")
		s.Subscribe(source, app.Name)

		finding := debugFinds(s, "package-not-found", app.Name)
		Expect(finding.Object.Name).To(Equal("neighbour"))
		Expect(finding).To(debugSays("holds up every operator", app.Name))
	})

	It("adopts an orphaned CSV without restarting the operator", func() {
		app, source := debugApp(s)
		s.InstallPinned(source, app.Name, app.CSV("1.0.0"))
		pod := debugPodOf(s, app)
		s.Delete(s.Subscription(app.Name))
		debugAdvises(s, "csv-unsubscribed", "warning")

		s.Subscribe(source, app.Name)
		debugPaste(s, debugWithConsent(debugFinds(s, "csv-orphaned", app.Name)))
		Expect(s.Subscription(app.Name).Status.InstalledCSV).To(Equal(app.CSV("1.0.0")))
		Expect(debugPodOf(s, app)).To(Equal(pod))
	})

	It("finds two providers of one API", func() {
		owns := fixture.Owns(s.CRD("Widget"))
		a, b := s.Package("a", owns).Channel("stable", "1.0.0"), s.Package("b", owns).Channel("stable", "1.0.0")
		source := s.Publish(a, b)
		s.Subscribe(source, a.Name, Manual())
		s.Subscribe(source, b.Name, Manual())
		Expect(debugFinds(s, "provider-conflict")).To(debugSays("Widget ("+s.Group+"/v1)", a.Name, b.Name))
	})

	It("finds two Subscriptions to one package", func() {
		app := s.Package("app").Channel("stable", "1.0.0").Channel("fast", "2.0.0")
		source := s.Publish(app)
		s.Subscribe(source, app.Name, Manual(), OnChannel("stable"))
		s.Subscribe(source, app.Name, Manual(), OnChannel("fast"), Named("twin"))
		Expect(debugFinds(s, "subscription-duplicate")).To(debugSays("twin: channel fast"))
	})

	It("names a missing package, a missing API and a barred bundle", func() {
		needsPackage := s.Package("a", fixture.RequiresPackage("absent", ">=2.0.0")).Channel("stable", "1.0.0")
		needsAPI := s.Package("b", fixture.RequiresAPI(s.CRD("Gadget"))).Channel("stable", "1.0.0")
		barred := s.Package("c").Channel("stable", "1.0.0", "2.0.0").Version("1.0.0", fixture.Property("olm.deprecated", "{}"))
		// Publish would wait for the barred bundle, which the package server never lists.
		source := s.CreateCatalogSource("catalog", s.PushCatalog("catalog", needsPackage, needsAPI, barred).Digest)
		Eventually(source.Source).Should(HaveField("Status.GRPCConnectionState", HaveValue(HaveField("LastObservedState", "READY"))))

		subscription := s.Subscribe(source, needsPackage.Name)
		Expect(debugFinds(s, "dependency-unavailable").Summary).To(And(ContainSubstring("absent"), ContainSubstring(">=2.0.0")))
		s.Delete(subscription)
		subscription = s.Subscribe(source, needsAPI.Name)
		Expect(debugFinds(s, "dependency-unavailable").Summary).To(ContainSubstring("kind: Gadget"))
		s.Delete(subscription)
		s.Subscribe(source, barred.Name, StartingCSV(barred.CSV("1.0.0")))
		Expect(debugFinds(s, "bundle-barred").Summary).To(HaveSuffix(" " + barred.CSV("1.0.0")))
	})

	It("finds a dangling dependency annotation", func() {
		app, source := debugApp(s)
		s.Subscribe(source, app.Name, func(sub *v1alpha1.Subscription) {
			sub.Annotations = map[string]string{"olm.generated-by": "install-gone"}
		})

		debugPaste(s, debugFinds(s, "dependency-annotation-dangling"))
		s.AwaitCSV(app.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
	})

	It("finds a Subscription that is bound to a copied CSV", func() {
		home := s.In(s.NewNamespace("home"))
		app := s.Package("app").Channel("stable", "1.0.0")
		source := s.Global().Publish(app)
		// OLM leaves a waiting plan alone, and takes any CSV of that name for its outcome.
		s.Subscribe(source, app.Name, Manual())
		s.AwaitPendingPlan(app.CSV("1.0.0"))
		home.CreateOperatorGroup("watcher", s.Namespace)
		home.Subscribe(source, app.Name)
		Eventually(s.CSV).WithArguments(app.CSV("1.0.0")).ShouldNot(BeNil())
		Expect(s.Kubectl("annotate", "subscription", app.Name, "example.com/touched=yes")).To(Pass())

		Expect(debugFinds(s, "subscription-bound-to-copy")).To(debugSays(home.Namespace))
	})

	It("warns of a channel with no edge from the installed version, and of a deprecation", func() {
		app := s.Package("app").Channel("stable", "1.0.0").Channel("next", "3.0.0").DeprecateChannel("stable", "use next")
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"), OnChannel("stable"))
		Expect(debugAdvises(s, "deprecated", "warning")).To(debugSays("use next"))

		subscription := s.Subscription(app.Name)
		s.Update(subscription, func() { subscription.Spec.Channel = "next" })
		Expect(debugFindsLater(s, "no-upgrade-path", "warning")).To(debugSays(app.CSV("3.0.0"), "it is in: stable"))
	})

	// OLM's periodic resync ends the stall if it happens to fall into those seconds.
	It("takes an upgrade in progress for healthy, and restarts the resolution that it stalls", FlakeAttempts(2), func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0", "3.0.0").Version("2.0.0", fixture.SlowOperator(25*time.Second))
		debugUpgrading(s, app, func() {})
		s.AwaitSubscription(app.Name, HaveField("Status.Conditions", ContainElement(HaveField("Reason", "ConstraintsNotSatisfiable"))))
		Expect(s.Run("debug", app.Name)).To(Pass())
		Eventually(s.CSVNames).Should(ConsistOf(app.CSV("2.0.0")))

		debugAdvises(s, "resolution-stalled", "warning")
		debugRepairs(s)
		Expect(s.Subscription(app.Name).Status.CurrentCSV).To(Equal(app.CSV("3.0.0")))
	})
})

// debugWithConsent answers the prompt of a pasted --fix in advance.
func debugWithConsent(finding debugFinding) debugFinding {
	finding.Fix.Commands = []string{finding.Fix.Commands[len(finding.Fix.Commands)-1] + " --yes"}
	return finding
}
