package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug: unpacking", Label(StagesFaults), func() {
	It("follows the Job to a missing image, and retries it after it has failed", func() {
		s := NewScenario()
		app, _ := debugSubscribed(s, fixture.MissingBundleImage())
		Expect(debugFinds(s, "unpack-pod-stuck")).To(debugSays(app.Name+"-bundle", "pull"))

		By("letting the Job run out of time")
		const timeout = "operatorframework.io/bundle-unpack-timeout"
		Expect(s.Kubectl("annotate", "operatorgroup", "own", timeout+"=40s")).To(Pass())
		Expect(debugFinds(s, "unpack-failed")).To(debugSays(app.Name+"-bundle", "DeadlineExceeded"))

		_, err := s.Package("app").Channel("stable", "1.0.0").PushBundle(s.Ctx, Registry(), "1.0.0")
		Expect(err).NotTo(HaveOccurred())
		debugRepairs(s)
		Expect(s.CSVPhase(app.CSV("1.0.0"))).To(Equal(v1alpha1.CSVPhaseSucceeded))
	})

	It("finds the quota that refuses the unpack pod", func() {
		s := NewScenario()
		s.CreateOperatorGroup("own", s.Namespace)
		app, source := debugApp(s)
		debugForbidPods(s)
		s.Subscribe(source, app.Name)
		Expect(debugFinds(s, "unpack-pod-refused")).To(debugSays("exceeded quota", "no-pods"))
	})
})

var _ = Describe("debug: InstallPlans", Label(StagesFaults), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("restores a deleted CSV at the same version, and not at the starting one", func() {
		app := s.Package("app", fixture.Owns(s.CRD("Widget"))).Channel("stable", "1.0.0", "2.0.0", "3.0.0")
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))
		Expect(s.Run("upgrade", app.Name, "--version", "2.0.0")).To(Pass())
		widget := s.CreateOperand(s.CRD("Widget"), "data", "")
		s.AwaitPendingPlan(app.CSV("3.0.0"))
		s.Delete(s.CSV(app.CSV("2.0.0")))

		debugFinds(s, "csv-missing")
		debugRepairs(s, app.Name)
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("2.0.0")))
		Expect(s.CSVPhase(app.CSV("2.0.0"))).To(Equal(v1alpha1.CSVPhaseSucceeded))
		Expect(s.Exists(widget)).To(BeTrue())
	})

	It("restores the deleted CSV of an Automatic Subscription", func() {
		app := debugInstalled(s)
		s.Delete(s.CSV(app.CSV("1.0.0")))

		debugFinds(s, "csv-missing")
		debugRepairs(s)
		Expect(s.CSVPhase(app.CSV("1.0.0"))).To(Equal(v1alpha1.CSVPhaseSucceeded))
	})

	It("takes a pin for healthy, and replaces its plan when the channel has changed", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0").Channel("fast", "1.0.0", "2.0.0")
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"), OnChannel("stable"))
		stale := s.AwaitPendingPlan(app.CSV("1.1.0"))
		Expect(debugAdvises(s, "approval-needed", "info")).To(debugSays("stays at 1.0.0"))

		subscription := s.Subscription(app.Name)
		s.Update(subscription, func() { subscription.Spec.Channel = "fast" })
		Expect(debugFinds(s, "install-plan-stale")).To(debugSays(app.CSV("1.1.0"), "channel fast"))
		debugRepairs(s)
		Expect(s.Exists(stale)).To(BeFalse())
		s.AwaitPendingPlan(app.CSV("2.0.0"))
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("1.0.0")))
	})

	It("finds Manual approval that a neighbour imposes", func() {
		pinned, app := s.Package("pinned").Channel("stable", "1.0.0"), s.Package("app").Channel("stable", "1.0.0")
		source := s.Publish(pinned, app)
		s.InstallPinned(source, pinned.Name, pinned.CSV("1.0.0"))
		s.Subscribe(source, app.Name)
		Expect(debugFinds(s, "approval-inherited", app.Name)).To(debugSays(pinned.Name))
		Expect(s.Run("debug", pinned.Name)).To(Pass())
	})

	It("gets a new plan for a Subscription whose plan vanished unnoticed", func() {
		s.CreateOperatorGroup("own", s.Namespace)
		app, source := debugApp(s)
		subscription := s.Subscribe(source, app.Name, Manual())
		lost := s.AwaitPendingPlan(app.CSV("1.0.0"))
		s.AwaitSubscription(app.Name, HaveField("Status.InstallPlanRef", Not(BeNil())))
		// This is where a plan that is deleted right after its creation leaves OLM.
		resume := s.Pause(CatalogOperator)
		s.Delete(lost)
		s.UpdateStatus(subscription, func() { subscription.Status.RemoveConditions(v1alpha1.SubscriptionInstallPlanPending) })
		resume()

		Expect(debugFinds(s, "install-plan-missing")).To(debugSays(lost.Name))
		Expect(s.Run("debug", "--fix", "--yes")).To(Stdout("approval-needed"))
		Expect(s.AwaitPendingPlan(app.CSV("1.0.0")).Name).NotTo(Equal(lost.Name))
	})

	It("finds objects that the new schema rejects, and retries the failed plan once they are fixed", func() {
		widgets := s.CRD("Widget").Schema(`{properties: {size: {type: integer}}}`)
		app := s.Package("app", fixture.Owns(widgets)).Channel("stable", "1.0.0", "2.0.0").
			Version("2.0.0", fixture.Owns(widgets.Schema(`{properties: {size: {type: integer, maximum: 3}}}`)))
		approved := debugUpgrading(s, app, func() { s.CreateOperand(widgets, "big", `{size: 9}`) })
		Eventually(func() bool { return s.Exists(approved) && approved.Status.Message != "" }).Should(BeTrue())
		// OLM gives up a minute after the start.
		s.UpdateStatus(approved, func() { approved.Status.StartTime = new(metav1.NewTime(time.Now().Add(-time.Hour))) })
		Eventually(func() bool { return s.Exists(approved) && approved.Status.Phase == v1alpha1.InstallPlanPhaseFailed }).Should(BeTrue())
		Expect(debugFinds(s, "crd-schema-rejects-objects")).To(And(debugSays("big"), debugExplains("install-plan-failed")))

		Expect(s.Kubectl("patch", widgets.Name(), "big", "--type=merge", "-p", `{"spec":{"size":3}}`)).To(Pass())
		debugRepairs(s)
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("2.0.0")))
	})

	It("finds a stored version that the new CRD drops", func() {
		widgets := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widgets)).Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.Owns(widgets.Versions("v2")))
		debugUpgrading(s, app, func() {})
		Expect(debugFinds(s, "crd-stored-version-dropped")).To(debugSays(widgets.Name()))
	})

	It("finds a conversion webhook that does not answer", func() {
		widgets := s.CRD("Widget").Versions("v1", "v2")
		app := s.Package("app", fixture.Owns(widgets)).Channel("stable", "1.0.0", "2.0.0")
		conversion := func(patch string) Result {
			return s.Kubectl("patch", "crd", widgets.Name(), "--type=merge", "-p", `{"spec":{"conversion":`+patch+`}}`)
		}
		debugUpgrading(s, app, func() {
			s.CreateOperand(widgets, "old", "")
			Eventually(s.InstallPlans).ShouldNot(ContainElement(HaveField("Status.Phase", v1alpha1.InstallPlanPhaseInstalling)))
			Expect(conversion(`{"strategy":"Webhook","webhook":{"conversionReviewVersions":["v1"],"clientConfig":{"service":{"name":"gone","namespace":"` + s.Namespace + `"}}}}`)).To(Pass())
			Eventually(s.Kubectl).WithArguments("get", "widgets.v1."+s.Group, "old").Should(FailWith("conversion webhook"))
		})
		Expect(debugFinds(s, "crd-conversion-failed")).To(debugSays("gone"))
		Expect(conversion(`{"strategy":"None","webhook":null}`)).To(Pass())
	})

	It("finds a manifest of an API that is not served", func() {
		debugSubscribed(s, fixture.Manifest("apiVersion: monitoring.coreos.com/v1\nkind: ServiceMonitor\nmetadata: {name: metrics}\n"))
		Expect(debugFinds(s, "manifest-api-not-served")).To(debugSays("ServiceMonitor"))
	})
})
