package browse

import (
	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = DescribeTable("a search", func(phrase string, expected ...string) {
	var names []string
	for _, match := range rank([]Match{
		{Package: "a-blog", longDescription: "Stores posts in Postgres."},
		{Package: "backup", Description: "Backs up a Postgres database", Provider: "Acme"},
		{Package: "cloud-pg", DisplayName: "Cloud Postgres", Kinds: []string{"Backup"}},
		{Package: "elephant", Keywords: []string{"postgres", "database"}},
		{Package: "ext-postgres-operator"},
		{Package: "postgres-operator"},
	}, phrase) {
		names = append(names, match.Package)
	}
	Expect(names).To(HaveExactElements(expected))
},
	Entry("ranks by field, then by closeness", "POSTGRES", "postgres-operator", "ext-postgres-operator", "cloud-pg", "elephant", "backup", "a-blog"),
	Entry("needs every word", "postgres, database", "elephant", "backup"),
	Entry("matches kinds", "backup", "backup", "cloud-pg"),
	Entry("matches part of a provider", "acm", "backup"),
	Entry("reads words as a name", "postgres operator", "postgres-operator", "ext-postgres-operator"),
	Entry("may find nothing", "mysql"),
)

var _ = DescribeTable("the channel to draw", func(from, to, followed, expected string) {
	channel := func(name string, versions ...string) graph.Channel {
		channel := graph.Channel{Name: name}
		for _, version := range versions {
			channel.Entries = append(channel.Entries, graph.Entry{Name: version, Version: semver.MustParse(version)})
		}
		return channel
	}
	pkg := graph.Package{DefaultChannel: "stable", Channels: []graph.Channel{
		channel("fast", "2.0.0", "3.0.0"), channel("old", "1.0.0"), channel("stable", "2.0.0"),
	}}
	var request GraphRequest
	request.From, _ = graph.ParseSelector(from)
	request.To, _ = graph.ParseSelector(to)
	Expect(likeliestChannel(pkg, request, followed)).To(Equal(expected))
},
	Entry("is the default", "", "", "", "stable"),
	Entry("is the followed one", "", "", "fast", "fast"),
	Entry("is the default if the followed one is gone", "", "", "gone", "stable"),
	Entry("has the start", "1.0.0", "", "fast", "old"),
	Entry("has the target above all", "1.0.0", "3.0.0", "stable", "fast"),
)

var _ = It("tells catalogs with one display name apart", func() {
	named := func(name, displayName string) *catalog.Catalog {
		return &catalog.Catalog{Ref: catalog.Ref{Namespace: "olm", Name: name}, Origin: catalog.Origin{DisplayName: displayName}}
	}
	all := []*catalog.Catalog{named("a", "Ours"), named("b", "Ours"), named("c", "")}
	Expect(sourceOf(all[0], all).CatalogTitle).To(Equal("Ours (olm/a)"))
	Expect(sourceOf(all[2], all).CatalogTitle).To(Equal("c"))
})
