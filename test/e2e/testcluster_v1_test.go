package e2e_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("The test cluster's OLM v1", Label("testcluster"), func() {
	var s *Scenario
	BeforeEach(func() { s = NewV1Scenario() })

	// download reads a catalog from one pod of catalogd, and verifies the Service's name.
	download := func(pod *corev1.Pod, ca []byte, catalog string) (status int, body string) {
		GinkgoHelper()
		forward := s.In(pod.Namespace).StartProgram(KubectlPath(), "port-forward", pod.Name, ":8443").AwaitOutput("-> 8443")
		address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(forward.Result().Stdout)
		config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "catalogd-service." + pod.Namespace + ".svc"}
		Expect(config.RootCAs.AppendCertsFromPEM(ca)).To(BeTrue())
		response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}).
			Get(fmt.Sprintf("https://%s/catalogs/%s/api/v1/all", address, catalog))
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		content, err := io.ReadAll(response.Body)
		Expect(err).NotTo(HaveOccurred())
		return response.StatusCode, string(content)
	}
	catalogdIn := func(namespace string) *corev1.Pod {
		GinkgoHelper()
		pods := s.In(namespace).Pods(client.MatchingLabels{"app.kubernetes.io/name": "catalogd"})
		Expect(pods).To(HaveLen(1))
		return &pods[0]
	}
	awaitComplaint := func(name, text string) {
		GinkgoHelper()
		Eventually(func() []metav1.Condition { return s.Extension(name).Status.Conditions }).
			Should(ContainElement(HaveField("Message", ContainSubstring(text))))
	}

	It("installs, upgrades and removes an extension, with the installer's rights alone", func() {
		widget, gadget := s.CRD("Widget"), s.CRD("Gadget")
		app := s.Package("app", fixture.Owns(widget, gadget), fixture.ConfigMap("settings"),
			fixture.ClusterRole(s.Name("reader"), fixture.Rule(s.Group, "widgets", "get"))).Channel("stable", "1.0.0")
		refusals := map[*fixture.PackageBuilder]string{
			s.Package("own", fixture.InstallModes(fixture.OwnNamespace)):          "do not support targeting all namespaces",
			s.Package("hook", fixture.Webhook(widget)):                            "webhookDefinitions are not supported",
			s.Package("api", fixture.OwnsAPIService("metrics."+s.Group, "Gauge")): "apiServiceDefintions are not supported",
			s.Package("odd", fixture.UnsupportedManifest("limits")):               "unsupported resource",
		}
		weak := s.Package("weak").Channel("stable", "1.0.0")
		contents := []fixture.Content{app, weak}
		for pkg := range refusals {
			contents = append(contents, pkg.Channel("stable", "1.0.0"))
		}
		catalog := s.Serve(contents...)
		Expect(catalog.Object().Labels).To(HaveKeyWithValue(ocv1.MetadataNameLabel, catalog.Name))

		extension := s.CreateExtension(app.Name)
		s.AwaitExtension(app.Name, "1.0.0")
		Expect(s.Get("settings", &corev1.ConfigMap{})).To(BeTrue())

		app.Channel("stable", "1.1.0").Version("1.1.0", fixture.Disowns(gadget))
		catalog.Republish()
		s.AwaitExtension(app.Name, "1.1.0")
		Eventually(s.Exists).WithArguments(gadget.Definition()).Should(BeFalse())

		s.CreateExtension(weak.Name, func(e *ocv1.ClusterExtension) { e.Spec.ServiceAccount.Name = "default" }) //nolint:staticcheck // The running release requires it.
		awaitComplaint(weak.Name, "forbidden")
		for pkg, complaint := range refusals {
			s.CreateExtension(pkg.Name)
			awaitComplaint(pkg.Name, complaint)
		}

		s.Delete(extension)
		Eventually(s.Exists).WithArguments(widget.Definition()).Should(BeFalse())
	})

	It("serves content from the leader alone, after a pause, and in OpenShift's layout", func() {
		RequireTestCluster("it moves catalogd")
		app := s.Package("app").Channel("stable", "1.0.0")
		catalog := s.Serve(app)
		s.Pause(Catalogd)()

		system, secret, lease := s.In("olmv1-system"), &corev1.Secret{}, &coordinationv1.Lease{}
		leader := catalogdIn(system.Namespace)
		Expect(system.Get("catalogd-service-cert-v1.11.0", secret)).To(BeTrue())
		Expect(system.Get("catalogd-operator-lock", lease)).To(BeTrue())
		Expect(lease.Spec.HolderIdentity).To(HaveValue(HavePrefix(leader.Name + "_")))
		_, body := download(leader, secret.Data["ca.crt"], catalog.Name)
		Expect(body).To(ContainSubstring(app.CSV("1.0.0")))

		s.UseOpenShiftCatalogdLayout()
		ca := &corev1.ConfigMap{}
		Expect(s.In("openshift-catalogd").Get("openshift-service-ca.crt", ca)).To(BeTrue())
		Expect(system.Exists(secret)).To(BeFalse())
		_, body = download(catalogdIn(ca.Namespace), []byte(ca.Data["service-ca.crt"]), catalog.Name)
		Expect(body).To(ContainSubstring(app.CSV("1.0.0")))

		status, _ := download(s.AddCatalogdFollower(), []byte(ca.Data["service-ca.crt"]), catalog.Name)
		Expect(status).To(Equal(http.StatusNotFound))
		s.CreateExtension(app.Name)
		s.AwaitExtension(app.Name, "1.0.0")
	})

	It("serves other releases of the ClusterExtension API", func() {
		app := s.Package("app", fixture.InstallModes(fixture.SingleNamespace)).Channel("stable", "1.0.0")
		s.Serve(app)
		watched := s.NewNamespace("watched")
		s.ServeExtensionCRD(CRDv15Experimental)
		s.CreateExtension(app.Name, func(e *ocv1.ClusterExtension) {
			e.Spec.Config = &ocv1.ClusterExtensionConfig{ConfigType: "Inline", Inline: &apiextensionsv1.JSON{Raw: fmt.Appendf(nil, `{"watchNamespace": %q}`, watched)}}
		})
		s.AwaitExtension(app.Name, "1.0.0")
		deployment := &appsv1.Deployment{}
		Expect(s.Get(app.Deployment(), deployment)).To(BeTrue())
		Expect(deployment.Spec.Template.Annotations).To(HaveKeyWithValue("olm.targetNamespaces", watched))

		s.ServeExtensionCRD(CRDv111Experimental)
		s.ServeExtensionCRD(CRDv111)
		s.CreateExtension(s.Name("accountless"), func(e *ocv1.ClusterExtension) { e.Spec.ServiceAccount.Name = "" }) //nolint:staticcheck // This release does without.
	})

	It("does without either version of OLM", func() {
		s.Serve(s.Package("app").Channel("stable", "1.0.0"))
		s.WithoutOLMv1()
		s.WithoutOLMv0()
		Expect(s.Kubectl("api-versions")).To(Pass(Stdout("apps/v1"), StdoutShould(Not(ContainSubstring("operator")))))
	})
})
