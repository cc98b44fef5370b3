package harness

import (
	"encoding/json"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// Catalog is a CatalogSource that a scenario published.
type Catalog struct {
	Name, Namespace string
	// Image is the reference, by digest, of the current release.
	Image string

	scenario *Scenario
	contents []fixture.Content
}

// CatalogOption changes a CatalogSource before it is created.
type CatalogOption func(*v1alpha1.CatalogSourceSpec)

// Priority sets the catalog's priority.
func Priority(priority int) CatalogOption {
	return func(spec *v1alpha1.CatalogSourceSpec) { spec.Priority = priority }
}

// ExtractContent serves the image's files with the cluster's own opm.
func ExtractContent() CatalogOption {
	return func(spec *v1alpha1.CatalogSourceSpec) {
		spec.GrpcPodConfig.ExtractContent = &v1alpha1.ExtractContentConfig{CatalogDir: fixture.CatalogDir}
	}
}

// PushCatalog only pushes. Doing it again under the same name moves the tag.
func (s *Scenario) PushCatalog(name string, contents ...fixture.Content) fixture.PushedCatalog {
	GinkgoHelper()
	return must(fixture.Catalog(contents...).Push(s.Ctx, Registry(), name+":"+s.ID))
}

// Publish serves a catalog in the scenario's namespace, and waits until its
// packages are listed. Use Global().Publish for one that all namespaces see.
func (s *Scenario) Publish(contents ...fixture.Content) *Catalog {
	GinkgoHelper()
	return s.PublishAs("catalog", fixture.Catalog(contents...))
}

// PublishAs is Publish with options, under the name that s.Name(base) gives.
func (s *Scenario) PublishAs(base string, builder *fixture.CatalogBuilder, options ...CatalogOption) *Catalog {
	GinkgoHelper()
	pushed := s.PushCatalog(s.Name(base), builder)
	catalog := s.CreateCatalogSource(base, pushed.Digest, options...)
	catalog.contents = []fixture.Content{builder}
	catalog.awaitServing(pushed)
	return catalog
}

// CreateCatalogSource takes any image, and does not wait.
func (s *Scenario) CreateCatalogSource(base, image string, options ...CatalogOption) *Catalog {
	GinkgoHelper()
	source := &v1alpha1.CatalogSource{
		ObjectMeta: metav1.ObjectMeta{Name: s.Name(base)},
		Spec: v1alpha1.CatalogSourceSpec{
			SourceType: v1alpha1.SourceTypeGrpc, Image: image,
			GrpcPodConfig: &v1alpha1.GrpcPodConfig{SecurityContextConfig: v1alpha1.Restricted},
		},
	}
	if suite.cluster == nil {
		// A real node would look for opm in the image, which has none.
		ExtractContent()(&source.Spec)
	}
	for _, option := range options {
		option(&source.Spec)
	}
	s.Create(source)
	return &Catalog{Name: source.Name, Namespace: source.Namespace, Image: image, scenario: s}
}

// Ref is NAMESPACE/NAME.
func (c *Catalog) Ref() string { return c.Namespace + "/" + c.Name }

// Source reads the CatalogSource.
func (c *Catalog) Source() *v1alpha1.CatalogSource {
	GinkgoHelper()
	source := &v1alpha1.CatalogSource{}
	Expect(c.scenario.Get(c.Name, source)).To(BeTrue(), "CatalogSource %s exists", c.Ref())
	return source
}

// Republish releases new contents, or else the same builders as they are now,
// and waits until they are served.
func (c *Catalog) Republish(contents ...fixture.Content) {
	GinkgoHelper()
	if len(contents) > 0 {
		c.contents = contents
	}
	pushed := c.scenario.PushCatalog(c.Name, c.contents...)
	c.Image = pushed.Digest
	source := c.Source()
	c.scenario.Update(source, func() { source.Spec.Image = c.Image })
	c.awaitServing(pushed)
}

func (c *Catalog) awaitServing(pushed fixture.PushedCatalog) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		pods := c.scenario.Pods(client.MatchingLabels{"olm.catalogSource": c.Name})
		g.Expect(pods).To(HaveLen(1))
		g.Expect(slices.Concat(pods[0].Spec.InitContainers, pods[0].Spec.Containers)).To(ContainElement(HaveField("Image", c.Image)))
		g.Expect(pods[0].Status.ContainerStatuses).To(ConsistOf(HaveField("Ready", true)))
		g.Expect(c.Source().Status.GRPCConnectionState).To(HaveValue(HaveField("LastObservedState", "READY")))

		entries, err := c.scenario.packageEntries(c.Name)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(entries).NotTo(BeEmpty())
		for pkg, bundles := range pushed.Bundles {
			g.Expect(entries[pkg]).NotTo(BeEmpty(), "the entries of PackageManifest %s", pkg)
			if bundles != nil {
				g.Expect(entries[pkg]).To(ConsistOf(bundles), "the entries of PackageManifest %s", pkg)
			}
		}
	}).Should(Succeed(), "catalog %s is served", c.Ref())
}

// packageEntries names the bundles in each of a catalog's PackageManifests.
func (s *Scenario) packageEntries(catalog string) (map[string][]string, error) {
	api, err := discovery.NewDiscoveryClientForConfig(s.Config)
	if err != nil {
		return nil, err
	}
	body, err := api.RESTClient().Get().
		AbsPath("/apis/packages.operators.coreos.com/v1/namespaces", s.Namespace, "packagemanifests").
		Param("labelSelector", "catalog="+catalog+",catalog-namespace="+s.Namespace).
		MaxRetries(0).DoRaw(s.Ctx)
	if err != nil {
		return nil, err
	}
	var list struct {
		Items []struct {
			Status struct {
				PackageName string
				Channels    []struct{ Entries []struct{ Name string } }
			}
		}
	}
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, err
	}
	entries := map[string][]string{}
	for _, manifest := range list.Items {
		var names []string
		for _, channel := range manifest.Status.Channels {
			for _, entry := range channel.Entries {
				names = append(names, entry.Name)
			}
		}
		slices.Sort(names)
		entries[manifest.Status.PackageName] = slices.Compact(names)
	}
	return entries, nil
}
