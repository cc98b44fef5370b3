package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("debug: catalogs", Label(StagesFaults), func() {
	It("finds a catalog that does not exist, and one that is out of sight", func() {
		s := NewScenario()
		s.CreateOperatorGroup("own", s.Namespace)
		app, source := debugApp(s)
		subscription := s.Subscribe(&Catalog{Name: "absent", Namespace: s.Namespace}, app.Name)
		finding := debugFinds(s, "catalog-missing", app.Name)
		Expect(finding).To(debugSays("absent", "does not exist"))

		other := s.In(s.NewNamespace("other"))
		other.CreateOperatorGroup("own", other.Namespace)
		other.Subscribe(source, app.Name)
		Expect(debugFinds(other, "catalog-missing")).To(debugSays(source.Ref(), "cannot see"))

		debugPaste(s, finding)
		Expect(s.Exists(subscription)).To(BeTrue())
		Expect(subscription.Spec.CatalogSource).To(Equal(source.Name))
	})

	It("blames an unrelated global catalog whose image is missing, as wait does", func() {
		s := NewScenario()
		s.CreateOperatorGroup("own", s.Namespace)
		app, source := debugApp(s)
		broken := s.Global().CreateCatalogSource("broken", Registry()+"/absent:"+s.ID)
		Eventually(broken.Source).Should(HaveField("Status.GRPCConnectionState", Not(BeNil())))
		s.Subscribe(source, app.Name)
		s.AwaitSubscription(app.Name, HaveField("Status.Conditions", ContainElement(HaveField("Reason", "ErrorPreventedResolution"))))

		Expect(debugFinds(s, "catalog-pod-stuck", app.Name)).To(And(debugSays(broken.Ref(), "absent:"+s.ID), debugExplains("catalog-blocks-resolution")))
		Expect(s.Run("wait", app.Name, "--timeout", "5s")).To(FailWith("error[catalog-pod-stuck]", "although no Subscription there uses it"))

		By("still naming it to a tenant, who cannot read catalogs")
		tenant := s.As(s.NewTenant())
		Expect(debugFinds(tenant, "catalog-blocks-resolution")).To(debugSays(broken.Ref()))
		Expect(debugFindings(tenant.Run("debug", "-o", "json"))).To(ContainElement(And(HaveField("Code", "catalog-pod-stuck"), HaveField("Severity", "skipped"))))
	})

	It("finds a catalog whose content crashes its pod", func() {
		s := NewScenario()
		s.CreateCatalogSource("crashing", s.PushCatalog("crashing", fixture.File("broken.json", "{")).Digest)
		Expect(debugFinds(s, "catalog-pod-stuck")).To(debugSays("CrashLoopBackOff"))
	})

	It("finds a catalog whose address leads nowhere", func() {
		s := NewScenario()
		address := "absent." + s.Namespace + ".svc:50051"
		s.CreateCatalogSource("remote", "", func(spec *v1alpha1.CatalogSourceSpec) { spec.Address = address })
		Expect(debugFindsLater(s, "catalog-unreachable", "error")).To(debugSays(address))
	})

	It("finds a catalog with neither image nor address", func() {
		s := NewScenario()
		s.CreateCatalogSource("empty", "")
		Expect(debugFinds(s, "catalog-invalid")).To(debugSays("image and address unset"))
	})

	It("finds a catalog that Pod Security refuses", func() {
		s := NewScenario()
		Expect(s.Kubectl("label", "namespace", s.Namespace, "pod-security.kubernetes.io/enforce=restricted")).To(Pass())
		image := s.PushCatalog("legacy", s.Package("app").Channel("stable", "1.0.0")).Digest
		s.CreateCatalogSource("legacy", image, func(spec *v1alpha1.CatalogSourceSpec) { spec.GrpcPodConfig.SecurityContextConfig = v1alpha1.Legacy })

		finding := debugFinds(s, "catalog-pod-refused")
		Expect(finding).To(debugSays("violates PodSecurity"))
		debugPaste(s, finding)
		Eventually(func() []corev1.Pod { return s.Pods() }).ShouldNot(BeEmpty())
	})
})
