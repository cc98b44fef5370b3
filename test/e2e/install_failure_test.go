package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("a failing install", Label("install"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewScenario() })

	It("names a missing bundle image, and removes all that it created or caused", func() {
		app := s.Package("app", fixture.MissingBundleImage()).Channel("stable", "1.0.0")
		catalog := s.Global().Publish(app)
		there := s.Name("new")

		Expect(s.Run("install", app.Name, "-n", there, "--create-namespace")).To(And(FailWith("gave up", app.Name), StderrShould(MatchRegexp("ImagePullBackOff|ErrImagePull"))))
		expectBare(s.In(there))
		Expect(hasNamespace(s, there)).To(BeFalse())
		Eventually(func() Result { return s.Kubectl("get", "jobs", "-n", catalog.Namespace, "-o", "jsonpath={..image}") }).
			Should(Pass(StdoutShould(Not(ContainSubstring(app.Name)))))
	})

	It("names the pod's reason after approval, and leaves the operator in place", func() {
		app := s.Package("app", fixture.MissingOperatorImage()).Channel("stable", "1.0.0")
		s.Publish(app)

		Expect(s.Run("install", app.Name)).To(FailWith("gave up", "ImagePullBackOff", "kubectl operator uninstall "+app.Name))
		Expect(s.Subscription(app.Name)).NotTo(BeNil())
		Expect(s.CSVNames()).To(ConsistOf(app.CSV("1.0.0")))

		By("uninstalling what never ran")
		Expect(s.Run("uninstall", app.Name, "-X")).To(Pass())
		expectBare(s)
	})

	It("cleans up when it times out before approval", func() {
		app, _ := publishApp(s, "1.0.0")
		s.Pause(CatalogOperator)

		Expect(s.Run("install", app.Name, "--timeout", "8s")).To(FailWith("timed out after 8s", "catalog operator"))
		expectBare(s)
	})

	It("keeps a new namespace that someone has begun to use", func() {
		app := s.Package("app", fixture.MissingBundleImage()).Channel("stable", "1.0.0")
		s.Global().Publish(app)
		there := s.In(s.Name("new"))

		install := there.Start("install", app.Name, "--create-namespace", "-t", "15s").AwaitOutput("Check and approve")
		precious := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "precious"}}
		there.Create(precious)
		Expect(install.Wait()).To(FailWith("it holds Secret " + there.Namespace + "/precious"))
		Expect(hasNamespace(s, there.Namespace)).To(BeTrue())
		expectBare(there)
	})

	It("does not approve manifests that the cluster would refuse", func() {
		app := s.Package("app", fixture.Manifest("{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: old}}")).Channel("stable", "1.0.0")
		s.Publish(app)

		Expect(s.Run("install", app.Name)).To(FailWith("error[served-api]", "old is a PodDisruptionBudget of policy/v1beta1"))
		expectBare(s)
	})

	It("holds the operator Pending under --skip-preflight, until its native API appears", func() {
		app := s.Package("app", fixture.NativeAPI(s.Group, "v1", "Route")).Channel("stable", "1.0.0")
		s.Publish(app)

		Expect(s.Run("install", app.Name, "--skip-preflight", "--wait=false")).To(Pass(Stderr("warning[native-api]"), Stdout("approved")))
		Eventually(s.CSV).WithArguments(app.CSV("1.0.0")).Should(HaveField("Status.Reason", v1alpha1.CSVReasonRequirementsNotMet))
		Expect(s.Run("install", app.Name, "--skip-preflight", "--timeout", "5s")).To(FailWith("timed out", "Route"))

		waiting := s.Start("wait", app.Name)
		s.Create(s.CRD("Route").Definition())
		Expect(waiting.Wait()).To(Pass())
		expectRunning(s, app.CSV("1.0.0"))
	})
})
