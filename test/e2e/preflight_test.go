package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("the preflight of an upgrade", Label("preflight"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("checks the whole path against the catalog before the first hop", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0", "2.0.0", "3.0.0", "4.0.0").
			Version("2.0.0", fixture.InstallModes(fixture.AllNamespaces)).
			Version("3.0.0", fixture.NativeAPI(s.Group, "v1", "Route")).
			Version("4.0.0", fixture.MinKubeVersion("9.0.0"))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))

		Expect(s.Run("upgrade", app.Name)).To(FailWith(
			app.CSV("2.0.0")+" does not support install mode OwnNamespace", "Route of "+s.Group, app.CSV("4.0.0")+" needs Kubernetes 9.0.0"))
		Expect(s.Run("upgrade", app.Name, "--skip-preflight=install-mode,native-api")).To(FailWith("--skip-preflight=min-kube-version"))
		Expect(s.Run("upgrade", app.Name, "--skip-preflight", "--dry-run")).To(Pass(Stderr("warning[install-mode]")))
		expectPinned(s, app.CSV("1.0.0"), app.CSV("1.1.0"))
	})

	It("stops for a dropped stored version, until the remedy is applied", func() {
		widget := s.CRD("Widget")
		app := s.Package("app").Channel("stable", "1.0.0", "1.1.0", "2.0.0").
			Version("1.0.0", fixture.Owns(widget.Versions("v1"))).
			Version("1.1.0", fixture.Owns(widget.Versions("v1", "v2"))).
			Version("2.0.0", fixture.Owns(widget.Versions("v2")))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))
		s.CreateOperand(widget, "data", `{size: 1}`)

		refusal := s.Run("upgrade", app.Name)
		Expect(refusal).To(FailWith(widget.Name(), "drops version v1"))
		expectRunning(s, app.CSV("1.1.0"))

		runHints(s, refusal)
		Expect(s.Run("upgrade", app.Name)).To(Pass())
		Expect(s.Run("list-operands", app.Name)).To(Pass(Stdout(s.Group+"/v2", "data")))
	})

	It("names each object and field that the new schema rejects, in any namespace", func() {
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget)).Channel("stable", "1.0.0", "2.0.0").
			Version("2.0.0", fixture.Owns(widget.Schema(`{required: [size], properties: {size: {type: integer, maximum: 3}}}`)))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))
		far := s.In(s.NewNamespace("far"))
		s.CreateOperand(widget, "fine", `{size: 3}`)
		big, blank := s.CreateOperand(widget, "big", `{size: 4}`), far.CreateOperand(widget, "blank", `{}`)
		s.AwaitPendingPlan(app.CSV("2.0.0"))
		// Until then the plan cannot be approved, so a dry run passes it over.
		s.AwaitSubscription(app.Name, HaveField("Status.CurrentCSV", app.CSV("2.0.0")))

		for _, command := range [][]string{{"upgrade", app.Name, "--dry-run"}, {"upgrade", app.Name}, {"approve", app.Name}} {
			Expect(s.Run(command...)).To(And(FailWith(s.Namespace+"/big: spec.size", far.Namespace+"/blank: spec.size is required"),
				StderrShould(Not(ContainSubstring("/fine")))))
		}
		s.Delete(big)
		far.Delete(blank)
		Expect(s.Run("upgrade", app.Name)).To(Pass())

		By("checking an install against what an earlier one left")
		Expect(s.Run("uninstall", app.Name, "-s", "ignore")).To(Pass())
		strict := s.Package("strict", fixture.Owns(widget.Schema(`{properties: {size: {type: string}}}`))).Channel("stable", "1.0.0")
		s.PublishAs("second", fixture.Catalog(strict))
		Expect(s.Run("install", strict.Name)).To(FailWith("/fine: spec.size must be of type string"))
		Expect(s.Subscriptions()).To(BeEmpty())
	})

	It("stops for a changed selector, and its remedy works", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0", "3.0.0").Version("2.0.0", fixture.Selector("generation", "two"))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))

		refusal := s.Run("upgrade", app.Name)
		Expect(refusal).To(FailWith("selector of Deployment "+app.Deployment(), "generation=two", "--version 2.0.0 --skip-preflight=deployment-selector --wait=false"))
		expectRunning(s, app.CSV("1.0.0"))

		Expect(s.Run("upgrade", app.Name, "--version", "2.0.0", "--skip-preflight=deployment-selector", "--wait=false")).To(Pass())
		Eventually(s.CSVPhase).WithArguments(app.CSV("1.0.0")).Should(Equal(v1alpha1.CSVPhaseReplacing))
		runHints(s, refusal)
		Expect(s.Run("wait", app.Name, "-v", "2.0.0")).To(Pass())
	})

	It("stops for a manifest whose API is not served", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").
			Version("2.0.0", fixture.Manifest("{apiVersion: monitoring.coreos.com/v9, kind: ServiceMonitor, metadata: {name: metrics}}"))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))

		Expect(s.Run("upgrade", app.Name)).To(FailWith("metrics is a ServiceMonitor of monitoring.coreos.com/v9"))
		expectPinned(s, app.CSV("1.0.0"), app.CSV("2.0.0"))
	})

	It("stops while the operator vetoes, and shows new permissions without stopping", func() {
		app := s.Package("app").Channel("stable", "1.0.0", "2.0.0").
			Version("2.0.0", fixture.ClusterPermissions(fixture.Rule("", "secrets", "list", "get")))
		s.InstallPinned(s.Publish(app), app.Name, app.CSV("1.0.0"))
		Expect(s.Kubectl("patch", "operatorcondition", app.CSV("1.0.0"), "--type=merge", "-p", `{"spec": {"conditions": [{"type": "Upgradeable",
			"status": "False", "reason": "Migrating", "message": "half way", "lastTransitionTime": "2025-01-01T00:00:00Z"}]}}`)).To(Pass())

		refusal := s.Run("upgrade", app.Name)
		Expect(refusal).To(FailWith("Upgradeable=False", "Migrating: half way"))
		expectRunning(s, app.CSV("1.0.0"))

		runHints(s, refusal)
		Expect(s.Run("upgrade", app.Name)).To(Pass(Stderr("secrets: get list, cluster-wide"), StderrShould(Not(ContainSubstring("configmaps")))))
	})
})
