package e2e_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug: OLM itself", Label(StagesFaults), func() {
	It("finds the catalog operator down, behind a Subscription without a status", func() {
		s := NewScenario()
		s.CreateOperatorGroup("own", s.Namespace)
		app, source := debugApp(s)
		s.Pause(CatalogOperator)
		s.Subscribe(source, app.Name)

		finding := debugFinds(s, "olm-down", app.Name)
		Expect(finding).To(And(debugSays("catalog-operator", "scaled to zero"), debugExplains("subscription-ignored")))
		Expect(s.Run("wait", app.Name, "--timeout", "5s")).To(FailWith("timed out", "error[olm-down]", "kubectl scale"))

		debugPaste(s, finding)
		s.AwaitCSV(app.CSV("1.0.0"), v1alpha1.CSVPhaseSucceeded)
	})

	It("finds olm-operator down, behind a CSV that does not go", func() {
		s := NewScenario()
		app := debugInstalled(s)
		s.Pause(OLMOperator)
		Expect(s.Client.Delete(s.Ctx, s.CSV(app.CSV("1.0.0")))).To(Succeed())

		Expect(debugFinds(s, "olm-down")).To(And(debugSays("olm-operator"), debugExplains("csv-terminating")))
	})

	It("finds the package server down, and skips the rules that need it", func() {
		s := NewScenario()
		s.CreateOperatorGroup("own", s.Namespace)
		app, source := debugApp(s)
		s.InstallPinned(source, app.Name, app.CSV("1.0.0"))
		s.Pause(PackageServer)

		debugFinds(s, "package-server-down", "-A")
		Expect(s.Run("debug", app.Name)).To(Pass(Stdout("warning[package-server-down]", "no-upgrade-path", "cannot read PackageManifests")))
	})
})

var _ = Describe("debug: removal", Label(StagesFaults), func() {
	It("finds what an uninstall left, and operands that hold up their CRD and their namespace", func() {
		s := NewScenario()
		widgets := s.CRD("Widget")
		app := debugInstalled(s, fixture.Owns(widgets))
		data := s.In(s.NewNamespace("data"))
		widget := data.CreateOperand(widgets, "held", "", "example.com/drain")
		Expect(s.Run("uninstall", app.Name, "--operand-strategy=ignore")).To(Pass())
		Expect(debugAdvises(s, "operator-leftovers", "info", app.Name)).To(debugSays(widgets.Name()))

		Expect(s.Kubectl("delete", "namespace", data.Namespace, "--wait=false")).To(Pass())
		Expect(debugFindsLater(data, "finalizer-pending", "error")).To(debugSays(data.Namespace, "example.com/drain"))

		Expect(s.Kubectl("delete", "crd", widgets.Name(), "--wait=false")).To(Pass())
		Expect(debugFindsLater(s, "finalizer-pending", "error")).To(debugSays(widgets.Name()))
		Expect(s.Run("debug", "--fix", "--yes").Stderr).To(ContainSubstring("nothing that --fix can repair"))
		Expect(s.Exists(widget)).To(BeTrue())
	})

	It("finds a dead APIService behind a namespace that does not go", func() {
		RequireTestCluster("it breaks discovery")
		s := NewScenario()
		api := &unstructured.Unstructured{}
		Expect(api.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.%[1]s"},
			"spec": {"group": %[1]q, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100, "service": {"name": "gone", "namespace": %[2]q}}}`,
			s.Group, s.Namespace))).To(Succeed())
		s.Create(api)
		DeferCleanup(func() { s.Delete(api) })
		Expect(s.Kubectl("wait", "apiservice", "v1."+s.Group, "--for=condition=Available=False", "--timeout=2m")).To(Pass())
		Expect(s.Kubectl("delete", "namespace", s.Namespace, "--wait=false")).To(Pass())

		Expect(debugFinds(s, "namespace-blocked-by-api")).To(debugSays("v1."+s.Group, "ServiceNotFound"))
	})
})
