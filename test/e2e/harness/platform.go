package harness

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/olmv1"
)

// Releases of the ClusterExtension CRD, for ServeExtensionCRD.
var (
	CRDv15Experimental  = olmv1.V15Experimental
	CRDv111             = olmv1.V111
	CRDv111Experimental = olmv1.V111Experimental
)

// ServeExtensionCRD swaps the ClusterExtension CRD until the spec ends. The
// controller stays v1.5, and installs nothing without a ServiceAccount.
func (s *Scenario) ServeExtensionCRD(variant olmv1.CRD) {
	GinkgoHelper()
	installation := olmV1()
	DeferCleanup(installation.ServeCRD, s.Ctx, olmv1.V15)
	Expect(installation.ServeCRD(s.Ctx, variant)).To(Succeed())
}

// UseOpenShiftCatalogdLayout moves catalogd to openshift-catalogd, with its CA
// in a ConfigMap, until the spec ends.
func (s *Scenario) UseOpenShiftCatalogdLayout() {
	GinkgoHelper()
	installation := olmV1()
	move := func(to olmv1.Layout) {
		GinkgoHelper()
		Expect(installation.MoveCatalogd(s.Ctx, to)).To(Succeed())
		s.awaitCatalogContent()
	}
	DeferCleanup(move, olmv1.Upstream)
	move(olmv1.OpenShift)
}

// AddCatalogdFollower runs a second catalogd until the spec ends. It is Ready,
// is listed ahead of the leader, and answers 404.
func (s *Scenario) AddCatalogdFollower() *corev1.Pod {
	GinkgoHelper()
	deployment := olmV1().Deployment(Catalogd)
	Expect(s.Exists(deployment)).To(BeTrue())
	// Scaling the Deployment down again might stop the leader instead.
	pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
	pod.Namespace, pod.Name = deployment.Namespace, deployment.Name+"-0"
	s.Create(pod)
	DeferCleanup(s.Delete, pod)
	Eventually(func() []corev1.ContainerStatus {
		s.Exists(pod)
		return pod.Status.ContainerStatuses
	}).Should(ConsistOf(HaveField("Ready", true)))
	return pod
}

// awaitCatalogContent waits until a catalogd that has just started, with an
// empty disk, has caught up with the catalogs that count as Serving.
func (s *Scenario) awaitCatalogContent() {
	GinkgoHelper()
	namespace := olmV1().Deployment(Catalogd).Namespace
	api := must(discovery.NewDiscoveryClientForConfig(s.Config)).RESTClient()
	Eventually(func(g Gomega) {
		for _, catalog := range listed(s, &ocv1.ClusterCatalogList{}).Items {
			if meta.IsStatusConditionTrue(catalog.Status.Conditions, ocv1.TypeServing) {
				g.Expect(catalog.Status.URLs).To(HaveValue(HaveField("Base", ContainSubstring("."+namespace+"."))))
				request := api.Verb("HEAD").AbsPath("/api/v1/namespaces", namespace, "services/https:catalogd-service:443/proxy/catalogs", catalog.Name, "api/v1/all")
				g.Expect(request.Do(s.Ctx).Error()).To(Succeed())
			}
		}
	}).Should(Succeed())
}

// WithoutOLMv1 uninstalls OLM v1, catalogs and extensions included, until the spec ends.
func (s *Scenario) WithoutOLMv1() {
	GinkgoHelper()
	RequireTestCluster("it removes OLM v1")
	if suite.v1 != nil {
		DeferCleanup(suite.v1.Restore, s.Ctx)
		Expect(suite.v1.Remove(s.Ctx)).To(Succeed())
		s.awaitNoGroup(extensionKind.Group)
	}
}

// WithoutOLMv0 stops OLM v0 and serves none of its APIs until the spec ends.
// Its CRDs and their objects stay, out of reach.
func (s *Scenario) WithoutOLMv0() {
	GinkgoHelper()
	for _, part := range []string{OLMOperator, CatalogOperator, PackageServer} {
		s.Pause(part)
	}
	serve := func(served bool) {
		GinkgoHelper()
		for _, crd := range listed(s, &apiextensionsv1.CustomResourceDefinitionList{}).Items {
			if crd.Spec.Group == v1alpha1.GroupName {
				s.Update(&crd, func() {
					for i := range crd.Spec.Versions {
						crd.Spec.Versions[i].Served = served
					}
				})
			}
		}
	}
	packages := &unstructured.Unstructured{}
	packages.SetAPIVersion("apiregistration.k8s.io/v1")
	packages.SetKind("APIService")
	Expect(s.Get("v1.packages."+v1alpha1.GroupName, packages)).To(BeTrue())
	DeferCleanup(func() {
		serve(true)
		packages.SetResourceVersion("")
		s.Create(packages)
		Eventually(served).WithArguments(subscriptionKind).Should(BeTrue())
		Expect(suite.cluster.RefreshGarbageCollector()).To(Succeed())
	})
	s.Delete(packages.DeepCopy())
	serve(false)
	s.awaitNoGroup(v1alpha1.GroupName)
}

// awaitNoGroup waits until discovery has neither a group nor any below it.
func (s *Scenario) awaitNoGroup(name string) {
	GinkgoHelper()
	api := must(discovery.NewDiscoveryClientForConfig(s.Config))
	Eventually(func() bool {
		return slices.ContainsFunc(must(api.ServerGroups()).Groups, func(group metav1.APIGroup) bool { return strings.HasSuffix(group.Name, name) })
	}).Should(BeFalse(), "%s is still served", name)
}
