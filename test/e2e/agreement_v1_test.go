package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// demand is one spec of a ClusterExtension.
type demand struct {
	version       string
	channels      []string
	selfCertified bool
}

func (d demand) filter() graph.Filter {
	GinkgoHelper()
	within, err := graph.ParseRange(d.version)
	Expect(err).NotTo(HaveOccurred())
	return graph.Filter{Range: within, Channels: d.channels, SelfCertified: d.selfCertified}
}

func (d demand) apply(extension *ocv1.ClusterExtension) {
	wanted := extension.Spec.Source.Catalog
	wanted.Version, wanted.Channels, wanted.UpgradeConstraintPolicy = d.filter().Range.String(), d.channels, ocv1.UpgradeConstraintPolicyCatalogProvided
	if d.selfCertified {
		wanted.UpgradeConstraintPolicy = ocv1.UpgradeConstraintPolicySelfCertified
	}
}

// A trial puts one demand after another to a package, and then pins the hops of the route to a version.
type trial struct {
	pkg     *fixture.PackageBuilder
	demands []demand
	routeTo string

	// trail is every bundle that the plugin expects, and lengths how much of it lies behind after each demand.
	trail   []graph.Entry
	lengths []int
	refused []bool
}

func (t *trial) predict(pkg graph.Package) {
	var at graph.Entry
	expect := func(hops []graph.Entry, refused bool) {
		if t.trail = append(t.trail, hops...); len(hops) > 0 {
			at = hops[len(hops)-1]
		}
		t.lengths, t.refused = append(t.lengths, len(t.trail)), append(t.refused, refused)
	}
	for _, each := range t.demands {
		hops := pkg.Ascent(each.filter(), at)
		expect(hops, len(pkg.Choices(each.filter(), at)) == 0)
	}
	if t.routeTo != "" {
		route := pkg.Routes(graph.Filter{}, at)[t.pkg.CSV(t.routeTo)]
		Expect(route).NotTo(BeEmpty())
		for _, hop := range route {
			t.demands = append(t.demands, demand{version: graph.Exactly(hop.Version).String()})
			expect([]graph.Entry{hop}, false)
		}
	}
}

func trialsOfV1(s *Scenario) []*trial {
	chain := func(name string, versions ...string) *fixture.PackageBuilder {
		return s.Package(name).Channel("stable", versions...)
	}
	ranges := func(versions ...string) (demands []demand) {
		for _, version := range versions {
			demands = append(demands, demand{version: version})
		}
		return demands
	}
	old := fixture.Deprecated("old")
	return []*trial{
		{pkg: chain("chain", "1.0.0", "1.1.0", "1.2.0", "2.0.0"), demands: ranges("1.0.0", "1.2.0", "1.*", "")},
		{pkg: chain("skips", "1.0.0", "1.1.0", "1.2.0").Version("1.2.0", fixture.Skips("1.1.0")), demands: ranges("~1.0", "")},
		{
			pkg:     chain("skiprange", "1.0.0", "1.1.0", "2.0.0", "3.0.0").Version("2.0.0", fixture.SkipRange("<2.0.0")).Version("3.0.0", fixture.SkipRange(">=1.1.0 <3.0.0")),
			demands: ranges("<1.1", "1 - 2"),
		},
		{pkg: chain("fork", "1.0.0", "1.1.0", "3.0.0").Channel("fast", "1.0.0", "2.0.0"), demands: ranges("1.0", "")},
		{
			pkg:     chain("channels", "1.0.0", "1.1.0").Channel("fast", "1.0.0", "2.0.0").Channel("next", "1.1.0", "3.0.0"),
			demands: []demand{{"1.0.0", nil, false}, {"", []string{"stable"}, false}, {"", []string{"fast"}, false}, {"", []string{"fast", "next"}, false}},
		},
		{pkg: chain("any-channel", "2.0.0", "1.0.0").Channel("alpha", "3.0.0-rc.1"), demands: ranges("")},
		{pkg: chain("downhill", "2.0.0", "1.0.0"), demands: ranges("", "1.x")},
		{pkg: chain("prerelease", "1.0.0", "1.1.0-rc.2", "1.1.0-rc.10", "1.1.0"), demands: ranges(">1.1.0", "<1.1.0", "^1", ">=1.0.0-0, <1.1.0")},
		{pkg: chain("builds", "1.0.0+9", "1.1.0+2", "1.2.0+1").Version("1.2.0+1", fixture.SkipRange("<=1.0.0")), demands: ranges("1.0.0+1", "1.0.0 || >=01.2")},
		{pkg: chain("deprecated", "1.0.0", "1.1.0", "1.2.0").Version("1.1.0", old).Version("1.2.0", old), demands: ranges("", ">1.0.0")},
		{pkg: chain("old-channel", "1.0.0").Channel("fast", "2.0.0").DeprecateChannel("fast", "old"), demands: ranges("")},
		{pkg: chain("certified", "1.0.0", "2.0.0", "3.0.0"), demands: []demand{{"", nil, false}, {"1.0.0", nil, false}, {"1.0.0", nil, true}, {"!=2.0.0", nil, true}}},
		{
			pkg:     chain("route", "1.0.0", "1.1.0", "1.2.0", "2.0.0").Version("1.2.0", fixture.Skips("1.0.0"), old).Channel("fast", "1.0.0", "3.0.0"),
			demands: ranges("1.0.0"), routeTo: "2.0.0",
		},
	}
}

// watchTrails returns a function that gives the bundles that an extension has had so far.
func watchTrails(s *Scenario) func(name string) []string {
	watching, err := client.NewWithWatch(s.Config, client.Options{Scheme: s.Client.Scheme()})
	Expect(err).NotTo(HaveOccurred())
	events, err := watching.Watch(s.Ctx, &ocv1.ClusterExtensionList{})
	Expect(err).NotTo(HaveOccurred())
	var mutex sync.Mutex
	trails := map[string][]string{}
	go func() {
		for event := range events.ResultChan() {
			if extension, ok := event.Object.(*ocv1.ClusterExtension); ok && extension.Status.Install != nil {
				mutex.Lock()
				trails[extension.Name] = slices.Compact(append(trails[extension.Name], extension.Status.Install.Bundle.Version))
				mutex.Unlock()
			}
		}
	}()
	return func(name string) []string {
		mutex.Lock()
		defer mutex.Unlock()
		return append([]string{}, trails[name]...)
	}
}

// randomRange is made of what the library reads, which is more than the CRD takes.
func randomRange(random *rand.Rand) string {
	pick := func(among ...string) string { return among[random.IntN(len(among))] }
	part := func() string { return pick("0", "1", "12", "1", "x", "X", "*", "*", "04", "xx", "1|2") }
	term := func() string {
		return pick("", "", "v", "V") + part() + pick("", "."+part(), "."+part()+"."+part()) + pick("", "", "", "-rc.1", "-0", "+7", "-x+01")
	}
	compared := func() string { return pick("", "=", "!=", "<", ">= ", "=>", "=<", "~", "~>", "^") + term() }
	return pick(compared(), term()+pick(" - ", "\t-  ")+term(), compared()+pick(" ", ",", " , ", "||", " || ")+compared())
}

var _ = Describe("Agreement with OLM v1", func() {
	It("predicts each bundle that operator-controller installs, and each refusal", func() {
		s := NewV1Scenario()
		trials := trialsOfV1(s)
		var contents []fixture.Content
		for _, each := range trials {
			contents = append(contents, each.pkg)
		}
		s.Serve(contents...)
		dir := filepath.Join(s.Home, "catalog")
		Expect(fixture.Catalog(contents...).WriteDir(s.Ctx, dir)).To(Succeed())
		library, err := catalog.OpenFiles(s.Ctx, dir, "")
		Expect(err).NotTo(HaveOccurred())
		read, err := library.Read(s.Ctx, catalog.Query{Detail: catalog.Graphs})
		Expect(err).NotTo(HaveOccurred())
		var demands, installs int
		for _, each := range trials {
			each.predict(read[0].Packages[each.pkg.Name].Package)
			demands, installs = demands+len(each.demands), installs+len(each.trail)
		}

		trailOf := watchTrails(s)
		awaitPrediction := func(t *trial, round int) {
			Eventually(func(g Gomega) {
				extension := s.Extension(t.pkg.Name)
				outcome := HaveField("Reason", ocv1.ReasonSucceeded)
				if t.refused[round] {
					outcome = HaveField("Message", ContainSubstring("no bundles found"))
				}
				g.Expect(meta.FindStatusCondition(extension.Status.Conditions, ocv1.TypeProgressing)).
					To(HaveValue(And(HaveField("ObservedGeneration", extension.Generation), outcome)))
				g.Expect(trailOf(t.pkg.Name)).To(Equal(graph.Versions(t.trail[:t.lengths[round]])))
			}).Should(Succeed(), "%s under %+v", t.pkg.Name, t.demands[round])
		}
		changeAll := func(round int, edit func(*trial, *ocv1.ClusterExtension)) {
			for _, each := range trials {
				if extension := s.Extension(each.pkg.Name); extension == nil {
					s.CreateExtension(each.pkg.Name, each.demands[0].apply)
				} else {
					s.Update(extension, func() { edit(each, extension) })
				}
			}
			for _, each := range trials {
				awaitPrediction(each, round)
			}
		}
		for round := 0; len(trials) > 0; round++ {
			changeAll(round, func(t *trial, extension *ocv1.ClusterExtension) { t.demands[round].apply(extension) })
			// A change that means nothing makes OLM resolve once more, which shows that it has come to rest.
			changeAll(round, func(_ *trial, extension *ocv1.ClusterExtension) {
				extension.Spec.Source.Catalog.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
					{Key: fmt.Sprint("round-", round), Operator: metav1.LabelSelectorOpDoesNotExist},
				}}
			})
			trials = slices.DeleteFunc(trials, func(t *trial) bool { return len(t.demands) == round+1 })
		}
		AddReportEntry("cases", fmt.Sprintf("%d specs of %d packages, %d bundles installed", demands, len(contents), installs))

		By("spelling each range that it accepts so that the CRD does too")
		probe := s.Extension(contents[0].(*fixture.PackageBuilder).Name)
		submit := func(version string) error {
			extension := &ocv1.ClusterExtension{ObjectMeta: metav1.ObjectMeta{Name: s.Name("probe")}, Spec: *probe.Spec.DeepCopy()}
			extension.Spec.Source.Catalog.Version = version
			return s.Client.Create(s.Ctx, extension, client.DryRunAll)
		}
		random, rescued := rand.New(rand.NewPCG(1, 2)), 0
		for accepted := 0; accepted < 300; {
			typed := randomRange(random)
			within, err := graph.ParseRange(typed)
			if err != nil {
				continue
			}
			accepted++
			Expect(submit(within.String())).To(Succeed(), "%q, typed as %q", within, typed)
			if within.String() != typed && strings.Contains(fmt.Sprint(submit(typed)), "invalid version expression") {
				rescued++
			}
		}
		AddReportEntry("ranges", fmt.Sprintf("300 accepted, of which the CRD refuses %d as typed", rescued))
		Expect(rescued).To(BeNumerically(">", 30))
	})
})
