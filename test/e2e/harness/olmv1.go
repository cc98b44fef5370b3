package harness

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/olmv1"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// NewV1Scenario is NewScenario on a cluster that runs OLM v1 as well.
func NewV1Scenario() *Scenario {
	GinkgoHelper()
	if suite.cluster != nil {
		olmV1()
	} else if !served(extensionKind) {
		Skip("the cluster has no OLM v1")
	}
	s := NewScenario()
	s.v1 = true
	return s
}

// olmV1 installs OLM v1 on the test cluster, the first time that a spec needs it.
func olmV1() *olmv1.Installation {
	GinkgoHelper()
	RequireTestCluster("it changes OLM v1 itself")
	if suite.v1 == nil {
		suite.v1 = must(olmv1.Install(context.Background(), suite.cluster))
	}
	return suite.v1
}

func served(kind schema.GroupVersionKind) bool {
	GinkgoHelper()
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind)
	return found(suite.client.List(context.Background(), list, client.Limit(1)))
}

// ClusterCatalog is one that a scenario serves.
type ClusterCatalog struct {
	Name string
	// Image is the reference, by digest, of the current release.
	Image string

	scenario *Scenario
	contents []fixture.Content
}

// Serve creates a ClusterCatalog, and waits until it is Serving.
func (s *Scenario) Serve(contents ...fixture.Content) *ClusterCatalog {
	GinkgoHelper()
	return s.ServeAs("catalog", 0, contents...)
}

// ServeAs is Serve with a priority, under the name that s.Name(base) gives.
func (s *Scenario) ServeAs(base string, priority int32, contents ...fixture.Content) *ClusterCatalog {
	GinkgoHelper()
	catalog := s.CreateClusterCatalog(base, s.PushCatalog(s.Name(base), contents...).Digest, func(c *ocv1.ClusterCatalog) { c.Spec.Priority = priority })
	catalog.contents = contents
	catalog.awaitServing()
	return catalog
}

// CreateClusterCatalog takes any image, and does not wait.
func (s *Scenario) CreateClusterCatalog(base, image string, edits ...func(*ocv1.ClusterCatalog)) *ClusterCatalog {
	GinkgoHelper()
	object := &ocv1.ClusterCatalog{
		ObjectMeta: metav1.ObjectMeta{Name: s.Name(base)},
		Spec:       ocv1.ClusterCatalogSpec{Source: ocv1.CatalogSource{Type: ocv1.SourceTypeImage, Image: &ocv1.ImageSource{Ref: image}}},
	}
	for _, edit := range edits {
		edit(object)
	}
	s.Create(object)
	return &ClusterCatalog{Name: object.Name, Image: image, scenario: s}
}

// Object reads the ClusterCatalog.
func (c *ClusterCatalog) Object() *ocv1.ClusterCatalog {
	GinkgoHelper()
	object := &ocv1.ClusterCatalog{}
	Expect(c.scenario.Get(c.Name, object)).To(BeTrue(), "ClusterCatalog %s exists", c.Name)
	return object
}

// Republish releases new contents, or else the same builders as they are now,
// and waits until they are served.
func (c *ClusterCatalog) Republish(contents ...fixture.Content) {
	GinkgoHelper()
	if len(contents) > 0 {
		c.contents = contents
	}
	c.Image = c.scenario.PushCatalog(c.Name, c.contents...).Digest
	object := c.Object()
	c.scenario.Update(object, func() { object.Spec.Source.Image.Ref = c.Image })
	c.awaitServing()
}

func (c *ClusterCatalog) awaitServing() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		object := c.Object()
		g.Expect(object.Status.Conditions).To(holdNow(object, ocv1.TypeServing))
		g.Expect(object.Status.ResolvedSource).To(HaveValue(HaveField("Image.Ref", c.Image)))
	}).Should(Succeed(), "ClusterCatalog %s is served", c.Name)
}

// Extension returns a ClusterExtension, or nil.
func (s *Scenario) Extension(name string) *ocv1.ClusterExtension {
	GinkgoHelper()
	if extension := (&ocv1.ClusterExtension{}); s.Get(name, extension) {
		return extension
	}
	return nil
}

// CreateExtension creates a ClusterExtension named after a package, in the
// scenario's namespace and with InstallerAccount. It does not wait.
func (s *Scenario) CreateExtension(pkg string, edits ...func(*ocv1.ClusterExtension)) *ocv1.ClusterExtension {
	GinkgoHelper()
	extension := &ocv1.ClusterExtension{
		ObjectMeta: metav1.ObjectMeta{Name: pkg},
		Spec: ocv1.ClusterExtensionSpec{
			Namespace:      s.Namespace,
			ServiceAccount: ocv1.ServiceAccountReference{Name: s.InstallerAccount()}, //nolint:staticcheck // The running release requires it.
			Source:         ocv1.SourceConfig{SourceType: ocv1.SourceTypeCatalog, Catalog: &ocv1.CatalogFilter{PackageName: pkg}},
		},
	}
	for _, edit := range edits {
		edit(extension)
	}
	s.Create(extension)
	return extension
}

// AtVersion gives CreateExtension a version, or a range of them.
func AtVersion(version string) func(*ocv1.ClusterExtension) {
	return func(extension *ocv1.ClusterExtension) { extension.Spec.Source.Catalog.Version = version }
}

// InstallerAccount names a cluster-admin ServiceAccount in the namespace, which it creates if need be.
func (s *Scenario) InstallerAccount() string {
	GinkgoHelper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name("admin-installer")}}
	if !s.Exists(account) {
		s.Create(account)
		s.Create(&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{GenerateName: account.Name + "-"},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
		})
	}
	return account.Name
}

// AwaitExtension waits until an extension's current spec has led to a version.
func (s *Scenario) AwaitExtension(name, version string) (extension *ocv1.ClusterExtension) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		extension = s.Extension(name)
		g.Expect(extension).NotTo(BeNil())
		g.Expect(meta.FindStatusCondition(extension.Status.Conditions, ocv1.TypeProgressing)).To(HaveValue(HaveField("Reason", ocv1.ReasonSucceeded)))
		g.Expect(extension.Status.Conditions).To(holdNow(extension, ocv1.TypeInstalled))
		g.Expect(extension.Status.Install).To(HaveValue(HaveField("Bundle.Version", version)))
	}).Should(Succeed(), "ClusterExtension %s is at %s", name, version)
	return extension
}

// holdNow matches conditions of which one is true of the object's current generation.
func holdNow(object metav1.Object, conditionType string) OmegaMatcher {
	return ContainElement(And(HaveField("Type", conditionType), HaveField("Status", metav1.ConditionTrue), HaveField("ObservedGeneration", object.GetGeneration())))
}
