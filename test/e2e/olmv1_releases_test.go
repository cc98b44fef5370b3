package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("other releases of OLM v1", Label("olmv1"), func() {
	It("1.11 gets extensions with no account, and keeps fields that the plugin does not know", Label(StagesFaults), func() {
		s := NewV1Scenario()
		app := s.Package("app").Channel("stable", "1.0.0")
		s.Serve(app)
		s.Pause(OperatorController)
		s.ServeExtensionCRD(CRDv111)
		Expect(runV1(s, "install", app.Name, "-s", "old", "--dry-run=server")).To(Pass(Stderr("ignores it"), StderrShould(Not(ContainSubstring("Allow")))))
		Expect(runV1(s, "install", app.Name, "--wait=false")).To(Pass(StderrShould(Not(ContainSubstring("deprecated")))))
		Expect(s.Kubectl("get", "clusterextension", app.Name, "-o", "jsonpath={.spec}")).To(Pass(Stdout(app.Name), StdoutShould(Not(ContainSubstring("serviceAccount")))))
		Expect(remainsOf(s, app.Name)).To(BeEmpty())
		Expect(runV1(s, "get", "extension", app.Name)).To(Pass(StdoutShould(MatchRegexp(`Unknown +Unknown`))))

		Expect(s.Kubectl("patch", "crd", "clusterextensions.olm.operatorframework.io", "--type=json",
			"-p", `[{"op":"add","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/future","value":{"type":"string"}}]`)).To(Pass())
		future := func() Result { return s.Kubectl("get", "clusterextension", app.Name, "-o", "jsonpath={.spec.future}") }
		Eventually(func() Result {
			s.Kubectl("patch", "clusterextension", app.Name, "--type=merge", "-p", `{"spec":{"future":"kept"}}`)
			return future()
		}).Should(Pass(Stdout("kept")))
		Expect(runV1(s, "update", "extension", app.Name, "-v", "1.x", "--ignore-unset=false", "--wait=false")).To(Pass(Stdout("updated")))
		Expect(future()).To(Pass(Stdout("kept")))
		Expect(runV1(s, "get", "extension", app.Name, "-o", "yaml")).To(Pass(Stdout("future: kept", "version: 1.x")))
		Expect(runV1(s, "uninstall", app.Name)).To(Pass())
	})

	It("one with spec.config watches a namespace, with permissions only there", func() {
		s := NewV1Scenario()
		s.ServeExtensionCRD(CRDv15Experimental)
		widget := s.CRD("Widget")
		app := s.Package("app", fixture.Owns(widget), fixture.Examples(widget.Object("sample", `{}`)), fixture.InstallModes(v1alpha1.InstallModeTypeSingleNamespace)).Channel("stable", "1.0.0")
		s.Serve(app)
		first, second := s.NewNamespace("first"), s.NewNamespace("second")
		watched := func() Result {
			return s.Kubectl("get", "deployment", app.Deployment(), "-n", app.Name+"-system", "-o", `jsonpath={.spec.template.metadata.annotations.olm\.targetNamespaces}`)
		}
		Expect(runV1(s, "install", app.Name, "-y")).To(FailWith("--watch-namespace"))
		Expect(runV1(s, "install", app.Name, "-y", "--watch-namespace", "nowhere")).To(FailWith(`"nowhere"`, "does not exist"))
		Expect(runV1(s, "install", app.Name, "-y", "--watch-namespace", first)).To(Pass())
		Expect(watched()).To(Pass(StdoutShould(Equal(first))))
		Expect(runV1(s, "create", "operand", app.Name, "Widget", "--dry-run", "-o", "yaml")).To(Pass(Stdout("namespace: " + first)))

		Expect(runV1(s.WithStdin("config:\r\n  configType: Inline\r\n  inline:\r\n    watchNamespace: "+second+"\r\n"), "update", "extension", app.Name, "--config-file", "-", "-y")).To(Pass())
		Expect(watched()).To(Pass(StdoutShould(Equal(second))))
		Expect(s.In(first).Get(app.Name+"-installer", &rbacv1.Role{})).To(BeFalse())
		Expect(s.In(second).Get(app.Name+"-installer", &rbacv1.Role{})).To(BeTrue())
		Expect(runV1(s, "uninstall", app.Name)).To(Pass())
		Expect(remainsOf(s, app.Name)).To(BeEmpty())
	})

	It("is told from none, and from its previews", func() {
		s := NewScenario()
		s.WithoutOLMv1()
		for _, command := range [][]string{{"install", "app"}, {"uninstall", "app"}, {"list"}, {"get", "catalogs"}, {"search", "catalog"}, {"describe", "app"}} {
			Expect(runV1(s, command...)).To(FailWith("OLM v1 is not installed", "kubectl operator olmv0"))
		}
		Expect(runV1(s, "debug")).To(ExitWith(3, Stdout("[olm-v1-absent]", "kubectl operator olmv0 debug")))
		Expect(runV1(s, "create", "catalog", "hub", "example.com/hub:1")).To(FailWith("OLM v1 is not installed"))
		preview := fixture.CRD("operators.operatorframework.io", "Operator").Versions("v1alpha1").ClusterScoped().Definition()
		s.Create(preview)
		DeferCleanup(s.Delete, preview)
		Eventually(func() Result { return runV1(s, "list") }).Should(FailWith("retired Operator API", "kubectl get operators.operators.operatorframework.io"))
		alpha := fixture.CRD("olm.operatorframework.io", "ClusterExtension").Versions("v1alpha1").ClusterScoped().Definition()
		s.Create(alpha)
		DeferCleanup(s.Delete, alpha)
		Eventually(func() Result { return runV1(s, "list") }).Should(FailWith("retired ClusterExtension API of olm.operatorframework.io/v1alpha1"))
	})

	It("is pointed to by v0's commands where it is the only OLM", func() {
		s := NewV1Scenario()
		s.WithoutOLMv0()
		for _, command := range [][]string{{"install", "app"}, {"list"}, {"list-available"}, {"catalog", "list"}} {
			Expect(s.Run(command...)).To(FailWith("OLM v0 is not installed", "kubectl operator olmv1"))
		}
		Expect(s.Run("debug")).To(ExitWith(3, Stdout("[olm-absent]", "kubectl operator olmv1 debug")))
	})
})
