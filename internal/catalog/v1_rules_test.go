package catalog

import (
	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = Describe("the catalog that OLM v1 prefers", func() {
	offering := func(name string, priority int, version, deprecation string) *Catalog {
		pkg := newPackage("app")
		pkg.channel("stable").Entries = []graph.Entry{{Name: version, Version: semver.MustParse(version), Deprecation: deprecation}}
		return &Catalog{Ref: Ref{Name: name}, Origin: Origin{Priority: &priority}, Packages: map[string]*Package{"app": pkg}}
	}
	all := []*Catalog{{}, offering("low", 0, "4.0.0", ""), offering("peer", 0, "3.0.0", ""), offering("high", 1, "2.0.0", ""), offering("top", 2, "1.0.0", "Old.")}
	preferred := func(versions string) (*Catalog, error) {
		within, _ := graph.ParseRange(versions)
		return Preferred(all, "app", graph.Filter{Range: within}, graph.Entry{})
	}

	DescribeTable("is", func(versions string, matcher OmegaMatcher) { Expect(preferred(versions)).To(matcher) },
		Entry("of the highest priority among those not deprecated", "", HaveField("Ref.Name", "high")),
		Entry("one that has a match", "4.x", HaveField("Ref.Name", "low")),
		Entry("a deprecated one as a last resort", "1.x", HaveField("Ref.Name", "top")),
		Entry("none without a match", "5.x", BeNil()),
	)

	It("is not the one with the higher version", func() {
		Expect(preferred(">=3")).Error().To(MatchError(ContainSubstring("none has the highest priority")))
	})
})

var _ = DescribeTable("catalogd's Service", func(base, namespace, expected string) {
	at, path, err := addressOf(&ocv1.ClusterCatalog{Status: ocv1.ClusterCatalogStatus{URLs: &ocv1.ClusterCatalogURLs{Base: base}}}, namespace)
	if err != nil {
		Expect(err).To(MatchError(expected))
	} else {
		Expect(at.String() + " " + path).To(Equal(expected))
	}
},
	Entry("is in the address", "https://web.system.svc.cluster.local:443/catalogs/a/", "", "system/web /catalogs/a/api/v1/all"),
	Entry("is in the namespace given", "https://web.system.svc/catalogs/a", "other", "other/web /catalogs/a/api/v1/all"),
	Entry("has its usual name behind an outside address", "https://example.com/catalogs/a", "other", "other/catalogd-service /catalogs/a/api/v1/all"),
	Entry("is not guessed", "https://example.com/catalogs/a", "", "its address, https://example.com/catalogs/a, names no Service"),
)
