package resolve_test

import (
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/resolve"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// bundle reads "db1 +Kind ?Kind other>=2.0.0": version 1 of db, what it provides, and what it requires.
func bundle(text string) olm.Traits {
	words := strings.Fields(text)
	last := len(words[0]) - 1
	traits := olm.Traits{Name: words[0], Package: words[0][:last], Version: semver.MustParse(words[0][last:] + ".0.0")}
	for _, word := range words[1:] {
		switch api := (olm.API{Version: "v1", Kind: word[1:]}); word[0] {
		case '+':
			traits.Provide(api)
		case '?':
			traits.Require(olm.Requirement{API: &api})
		default:
			at := strings.IndexAny(word, "<=>")
			traits.Require(olm.Requirement{Package: &olm.PackageRange{Name: word[:at], Range: word[at:]}})
		}
	}
	return traits
}

// offering chains each package's bundles in the given order.
func offering(name string, bundles ...string) *catalog.Catalog {
	c := &catalog.Catalog{Ref: catalog.Ref{Name: name}, Packages: map[string]*catalog.Package{}}
	for _, text := range bundles {
		traits := bundle(text)
		pkg, entry := c.Packages[traits.Package], graph.Entry{Name: traits.Name, Version: traits.Version}
		if pkg == nil {
			pkg = &catalog.Package{Package: graph.Package{DefaultChannel: "s", Channels: []graph.Channel{{Name: "s"}}}, Bundles: map[string]catalog.Bundle{}}
			c.Packages[traits.Package] = pkg
		} else {
			entry.Replaces = pkg.Channels[0].Entries[len(pkg.Bundles)-1].Name
		}
		pkg.Channels[0].Entries, pkg.Bundles[traits.Name] = append(pkg.Channels[0].Entries, entry), catalog.Bundle{Traits: traits}
	}
	return c
}

// solve reads members as "db1 -> db2", where what follows the arrow is a permitted upgrade.
func solve(members string, catalogs ...*catalog.Catalog) (string, error) {
	var given []resolve.Member
	for text := range strings.SplitSeq(members, ",") {
		current, next, upgradable := strings.Cut(text, "->")
		member := resolve.Member{Traits: bundle(current), Catalog: catalog.Ref{Name: "home"}}
		if upgradable {
			member.Upgrades = []olm.Traits{bundle(next)}
		}
		given = append(given, member)
	}
	solved, err := resolve.Solve(given, catalogs)
	var names []string
	for _, member := range solved {
		names = append(names, member.Name)
	}
	return strings.Join(names, " "), err
}

var _ = Describe("Solve", func() {
	DescribeTable("predicts OLM's choice", func(members, offered, want string) {
		Expect(solve(members, offering("home", strings.Split(offered, ",")...))).To(Equal(want))
	},
		Entry("the head that fits", "app1 db<3.0.0", "db1,db2,db3", "app1 db2"),
		Entry("what is installed", "db1 +Store, app1 ?Store", "db1 +Store,db2 +Store", "db1 app1"),
		Entry("dependencies of dependencies", "app1 ?Store", "db1 +Store disk>0.0.0,disk1", "app1 db1 disk1"),
		Entry("an older provider when the head is unsatisfiable", "app1 ?Store", "db1 +Store,db2 +Store ?Nothing", "app1 db1"),
		Entry("a provider that does not clash", "own1 +Log, app1 ?Store", "a1 +Store +Log,b1 +Store", "own1 app1 b1"),
		Entry("a neighbour's upgrade when needed", "db1 -> db2, app1 db>=2.0.0", "db1,db2", "db2 app1"),
		Entry("a dependent's upgrade when it is in the way", "app1 db=1.0.0 -> app2 db=2.0.0, db2", "db1,db2", "app2 db2"),
		Entry("mutual dependencies", "app1 db>0.0.0", "db1 app>0.0.0", "app1 db1"),
	)

	It("prefers the dependent's own catalog to one of higher priority", func() {
		Expect(solve("app1 db>0.0.0", offering("first", "db9"), offering("home", "db1"))).To(Equal("app1 db1"))
		Expect(solve("app1 db>0.0.0", offering("first", "db9"), offering("second", "db1"))).To(Equal("app1 db9"))
	})

	DescribeTable("explains a conflict", func(members, offered, want string) {
		_, err := solve(members, offering("home", strings.Split(offered, ",")...))
		Expect(err).To(MatchError(want))
	},
		Entry("nothing offered", "app1 db>=2.0.0", "db1", "app1 requires package db >=2.0.0, which no catalog offers"),
		Entry("deeper down", "app1 ?Store", "db1 +Store ?Disk", "db1 requires API Disk.v1, which no catalog offers"),
		Entry("another version installed", "db1, app1 db>=2.0.0", "db1,db2", "app1 requires package db >=2.0.0, which rules out db1"),
		Entry("two providers", "db1 +Store, app1 +Store", "db1", "app1 provides API Store.v1, and so does db1; a namespace can have only one provider"),
	)
})
