package agreement_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/model"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/api"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

const refused = "(refused)"

// tally counts the cases by what OLM did, so that a spec can show that each kind occurred.
type tally struct {
	installs, hops, stays, refusals int
	disagreements                   []string
}

func (t tally) String() string {
	return fmt.Sprintf("%d cases: %d first installs, %d hops, %d stays, %d refusals",
		t.installs+t.hops+t.stays+t.refusals, t.installs, t.hops, t.stays, t.refusals)
}

// compare asks both sides what each channel installs first, unpinned and pinned
// to each entry, and where it leads from each of the package's bundles and the strangers.
func (t *tally) compare(pkg graph.Package, olm *olmResolver, strangers ...graph.Entry) {
	bundles, channels := map[string]graph.Entry{}, []string{}
	if len(pkg.Channels) > 1 {
		channels = append(channels, "")
	}
	for _, channel := range pkg.Channels {
		channels = append(channels, channel.Name)
		for _, entry := range channel.Entries {
			bundles[entry.Name] = entry
		}
		// OLM would install a pinned bundle from a broken channel, and then fail for ever. The plugin refuses.
		if _, err := channel.Candidates(); err != nil {
			continue
		}
		for _, entry := range channel.Entries {
			_, selected, err := pkg.Select(channel.Name, graph.Named(entry.Name))
			t.record(pkg, channel.Name, "", answer(selected.Name, err), answer(olm.install(channel.Name, entry.Name)))
		}
	}
	for _, channel := range channels {
		t.record(pkg, channel, "", answer(firstInstall(pkg, channel)), answer(olm.install(channel, "")))
		for _, installed := range append(slices.Collect(maps.Values(bundles)), strangers...) {
			path, err := pkg.Path(channel, installed)
			t.record(pkg, channel, installed.Name, answer(append(path, installed)[0].Name, err), answer(olm.next(channel, installed)))
		}
	}
}

func firstInstall(pkg graph.Package, channel string) (string, error) {
	candidates, err := pkg.Candidates(channel)
	if len(candidates) == 0 {
		return refused, err
	}
	if channel == "" {
		return candidates[0].Name, err
	}
	_, selected, err := pkg.Select(channel, graph.Selector{})
	return selected.Name, err
}

func answer(bundle string, err error) string {
	if err != nil {
		return refused
	}
	return bundle
}

func (t *tally) record(pkg graph.Package, channel, installed, ours, olms string) {
	switch {
	case olms == refused:
		t.refusals++
	case installed == "":
		t.installs++
	case olms == installed:
		t.stays++
	default:
		t.hops++
	}
	if ours != olms {
		t.disagreements = append(t.disagreements, fmt.Sprintf("%s, channel %q, from %q: we say %s, OLM %s", pkg.Name, channel, installed, ours, olms))
	}
}

var _ = Describe("pkg/graph and OLM v0's resolver", func() {
	DescribeTable("agree on a real catalog", func(ctx context.Context, name string) {
		data, err := fixture.OpenRealData(ctx)
		if errors.Is(err, fixture.ErrNoRealData) {
			Skip(err.Error())
		}
		Expect(err).NotTo(HaveOccurred())
		// Each side reads the files with its own code.
		ours := must(must(catalog.OpenFiles(ctx, data.CatalogDir(name), "")).Read(ctx, catalog.Query{Detail: catalog.Graphs}))[0]
		olms := loadAsOPM(ctx, data.CatalogDir(name))
		Expect(slices.Sorted(maps.Keys(ours.Packages))).To(Equal(slices.Sorted(maps.Keys(olms))))

		var cases tally
		for name, pkg := range ours.Packages {
			catalog := serveAsOPM(olms[name])
			Expect(serve(pkg.Package).bundles).To(HaveLen(len(catalog.bundles)), "the entries of %s", name)
			cases.compare(pkg.Package, newOLMResolver(catalog))
		}
		AddReportEntry(name, cases.String())
		Expect(cases.disagreements).To(BeEmpty())
		Expect(cases.hops).To(BeNumerically(">", 0))
	}, Entry(nil, "operatorhub"), Entry(nil, "community"), Entry(nil, "okderators"), Entry(nil, "gatekeeper"))

	It("agree on random graphs", func() {
		random := rand.New(rand.NewPCG(1, 2))
		stranger := graph.Entry{Name: "stranger", Version: semver.MustParse("1.1.5")}
		var cases tally
		for range 1000 {
			pkg := randomPackage(random, stranger.Name)
			cases.compare(pkg, newOLMResolver(serve(pkg)), stranger)
			Expect(cases.disagreements).To(BeEmpty(), asJSON(pkg))
		}
		AddReportEntry("random", cases.String())
		Expect([]int{cases.installs, cases.hops, cases.stays, cases.refusals}).To(HaveEach(BeNumerically(">", 1000)))
	})
})

// loadAsOPM leaves out descriptions, which are most of the work, and
// dependencies, of which pkg/graph knows nothing.
func loadAsOPM(ctx context.Context, dir string) model.Model {
	config := must(declcfg.LoadFS(ctx, os.DirFS(dir)))
	for i := range config.Bundles {
		config.Bundles[i].Properties = slices.DeleteFunc(config.Bundles[i].Properties, func(p property.Property) bool {
			return strings.HasSuffix(p.Type, ".required") ||
				slices.Contains([]string{property.TypeConstraint, property.TypeCSVMetadata, property.TypeBundleObject}, p.Type)
		})
	}
	return must(declcfg.ConvertToModel(*config))
}

func serveAsOPM(pkg *model.Package) served {
	catalog := served{pkg: &api.Package{Name: pkg.Name, DefaultChannelName: pkg.DefaultChannel.Name}}
	for _, channel := range pkg.Channels {
		for _, bundle := range channel.Bundles {
			catalog.bundles = append(catalog.bundles, must(api.ConvertModelBundleToAPIBundle(*bundle)))
		}
	}
	return catalog
}
