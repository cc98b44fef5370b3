package e2e_test

import (
	"crypto/rand"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

// browsedGraph is the JSON of the graph command.
type browsedGraph struct {
	Channel string
	Path    []browsedStop
	Entries []struct {
		Version                               string
		Head, Installed, Skipped, Unreachable bool
	}
}

type browsedStop struct{ Name, Version string }

func browsedPath(pkg *fixture.PackageBuilder, versions ...string) []browsedStop {
	path := []browsedStop{}
	for _, version := range versions {
		path = append(path, browsedStop{Name: pkg.CSV(version), Version: version})
	}
	return path
}

func browseGraph(s *Scenario, args ...string) (drawn browsedGraph) {
	GinkgoHelper()
	result := s.Run(append([]string{"graph", "-o", "json"}, args...)...)
	Expect(result).To(Pass())
	result.Decode(&drawn)
	return drawn
}

var _ = Describe("browsing a cluster", Ordered, ContinueOnFailure, func() {
	var s *Scenario
	var app, shared *fixture.PackageBuilder
	var local, global *Catalog

	BeforeAll(func() {
		s = NewScenario()
		widget := s.CRD("Widget")
		shared = s.Package("shared").Channel("stable", "1.0.0")
		app = s.Package("app", fixture.Owns(widget), fixture.Described("Gadget Maker", "Makes **gadgets**.", "Plumbing")).
			Channel("stable", "1.0.0", "1.1.0", "1.2.0", "1.3.0", "2.0.0").
			Channel("next", "3.0.0").
			Version("1.1.0", fixture.Deprecated("Loses data."), fixture.InstallModes(fixture.OwnNamespace), fixture.SuggestedNamespace("gadgets"),
				fixture.Examples(widget.Object("small", "{size: 1}")), fixture.RequiresPackage(shared.Name, ">=1.0.0"),
				fixture.Annotation("repository", "https://example.com/app")).
			Version("1.2.0", fixture.Replaces("1.0.0"), fixture.Skips("1.1.0")).
			DeprecateChannel("next", "Not yet.")
		local = s.Publish(app, shared)
		global = s.Global().PublishAs("global", fixture.Catalog(s.Package("shared").Channel("stable", "9.0.0")),
			func(spec *v1alpha1.CatalogSourceSpec) { spec.DisplayName = "Everyone" })
		s.InstallPinned(local, app.Name, app.CSV("1.0.0"), OnChannel("stable"))
	})

	It("lists every catalog that offers a package, by display name or else by name", func() {
		for _, command := range [][]string{{"list-available"}, {"get", "packages"}, {"get", "package"}} {
			Expect(s.Run(append(command, shared.Name)...).Rows()).To(HaveExactElements(
				Equal([]string{"NAME", "CATALOG", "CHANNEL", "LATEST", "CSV", "AGE"}),
				HaveExactElements(shared.Name, local.Name, "stable", shared.CSV("1.0.0"), Not(BeEmpty())),
				HaveExactElements(shared.Name, "Everyone", "stable", shared.CSV("9.0.0"), Not(BeEmpty()))))
		}
	})

	It("honours --catalog", func() {
		Expect(s.Run("list-available", "-c", global.Name, "-o", "name").Stdout).To(Equal(shared.Name + "\n"))
		Expect(s.Run("list-available", "-c", local.Ref(), "-o", "name").Stdout).To(Equal(app.Name + "\n" + shared.Name + "\n"))
		Expect(s.Run("list-available", app.Name, "-c", global.Ref())).To(FailWith("no catalog offers"))
		Expect(s.Run("list-available", "-c", global.Name+"x")).To(FailWith("did you mean " + global.Name))
		Expect(s.Run("list-available", app.Name+"x")).To(FailWith("did you mean " + app.Name))
	})

	It("lists all versions with their channels and deprecations", func() {
		row := func(channel, version string, deprecation ...string) []string {
			return append([]string{app.Name, local.Name, channel, version, app.CSV(version)}, deprecation...)
		}
		Expect(s.Run("list-available", app.Name, "--all-versions", "--no-headers").Rows()).To(Equal([][]string{
			row("next", "3.0.0", "Not", "yet."), row("stable", "2.0.0"), row("stable", "1.3.0"), row("stable", "1.2.0"),
			row("stable", "1.1.0", "Loses", "data."), row("stable", "1.0.0"),
		}))
	})

	It("searches what the heads say", func() {
		Expect(s.Run("search", "PLUMBING", "widget", "-o", "name").Stdout).To(Equal(app.Name + "\n"))
		Expect(s.Run("search", "plumbing", "nonsense")).To(Pass(StdoutShould(BeEmpty()), Stderr("No resources found")))
	})

	It("describes the very version that was asked for", func() {
		Expect(s.Run("describe", app.Name, "--version", "1.1.0", "-L")).To(Pass(StdoutShould(Equal(fmt.Sprintf(`== Package ==
Gadget Maker 1.1.0 (by Example)

== Repository ==
https://example.com/app

== Catalog ==
%[1]s

== Channels ==
next
stable (default) (shown)

== Install Modes ==
OwnNamespace

== Description ==
Makes **gadgets**.

== Deprecations ==
version 1.1.0: Loses data.

== Provided APIs ==
Widget  %[2]s/v1

== Dependencies ==
package %[3]s >=1.0.0

== Suggested Namespace ==
gadgets

== Examples ==
Widget/small  %[2]s/v1

== Long Description ==
Makes gadgets.

`, local.Name, s.Group, shared.Name)))))
		Expect(s.Run("describe", app.Name, "-C", "next")).To(Pass(Stdout("3.0.0 (by", "next (shown)", "AllNamespaces", "channel next: Not yet.")))
		Expect(s.Run("describe", app.Name, "--version", "1.4.0")).To(FailWith("no version", "1.3.0"))
	})

	It("describes a head without the graph as it does with it, and passes over a barred one", func() {
		other := s.In(s.NewNamespace("heads"))
		db := s.Package("db", fixture.RequiresPackage(shared.Name, ">=1.0.0"), fixture.Owns(s.CRD("Table"))).
			Channel("stable", "1.0.0", "2.0.0").Version("2.0.0", fixture.Property("olm.deprecated", "{}")).
			Channel("old", "0.1.0").Version("0.1.0", fixture.Deprecated("Too old.")).DeprecateChannel("old", "Move on.")
		// Publish would wait for the package server to list the barred bundle.
		other.CreateCatalogSource("heads", s.PushCatalog(s.Name("heads"), db).Digest)
		Eventually(func() Result { return other.Run("describe", db.Name, "-o", "name") }).Should(Pass(StderrShould(BeEmpty())))
		Expect(other.Run("describe", db.Name, "-o", "name")).To(Pass(Stdout(db.CSV("1.0.0"))))

		head := other.Run("describe", db.Name, "-C", "old", "-o", "json")
		Expect(head).To(Pass(Stdout(db.CSV("0.1.0"), "Too old.", "Move on.", "versionRange")))
		Expect(other.Run("describe", db.Name, "-v", "0.1.0", "-o", "json").Stdout).To(Equal(head.Stdout))
	})

	It("does not guess between catalogs", func() {
		Expect(s.Run("describe", shared.Name)).To(FailWith("several catalogs", local.Ref(), global.Ref()))
		Expect(s.Run("describe", shared.Name, "-c", global.Name)).To(Pass(Stdout("9.0.0", "Everyone")))
	})

	It("draws the channel, from the installed version", func() {
		Expect(s.Run("graph", app.Name)).To(Pass(Stdout(`
╭▶ ●   2.0.0  hop 3, head
├▶ ●   1.3.0  hop 2
├▶ ●   1.2.0  hop 1  skips 1.1.0
│  │ ◌ 1.1.0  skipped, deprecated  Loses data.; replaces 1.0.0
╰─ ◉   1.0.0  installed

3 hops: 1.0.0 → 1.2.0 → 1.3.0 → 2.0.0
Other channels: next
`)))
		Expect(s.StartOnTerminal("graph", app.Name).Wait()).To(Pass(Stdout("\x1b[32m2.0.0")))
		Expect(s.Run("graph", app.Name, "-c", "next")).To(Pass(Stdout("unreachable", "installed, not in this channel", "No hop to take")))
	})

	It("shows how far each operator can go", func() {
		Expect(s.Run("list", "--outdated", "--no-headers")).To(Pass(StdoutShould(MatchRegexp(
			`^%s +stable +1.0.0 +2.0.0 +3 +→ 1.2.0 → 1.3.0 → 2.0.0; 3.0.0 in channel next cannot be reached\n$`, app.Name))))
		Expect(s.Run("get", "operators", "-A", "--outdated", "-o", "jsonpath={.items[*].path[*].version}")).To(Pass(Stdout("1.2.0 1.3.0 2.0.0")))
	})

	It("lists operators and operands in kubectl's words", func() {
		s.CreateOperand(s.CRD("Widget"), "mine", "{}")
		for _, number := range []string{"", "s"} {
			Expect(s.Run("get", "operator"+number)).To(Pass(Stdout(app.CSV("1.0.0"))))
			Expect(s.Run("get", "operand"+number, app.Name)).To(Pass(Stdout("mine")))
		}
	})

	It("predicts the very hops that OLM takes", func() {
		predicted := browseGraph(s, app.Name).Path
		Expect(predicted).To(Equal(browsedPath(app, "1.2.0", "1.3.0", "2.0.0")))
		for _, hop := range predicted {
			// approve takes whichever plan OLM proposes.
			Eventually(func() Result {
				s.Kubectl("annotate", "subscription", app.Name, "--overwrite", "resolve-again="+rand.Text())
				return s.Run("approve", app.Name)
			}).Should(Pass(Stdout(hop.Name)))
		}
		s.AwaitSubscription(app.Name, HaveField("Status.InstalledCSV", app.CSV("2.0.0")))
		Expect(browseGraph(s, app.Name).Path).To(And(BeEmpty(), Not(BeNil())))
	})
})

var _ = It("browsing a real catalog gives the same answers from its pod as from its files", func() {
	s := NewScenario()
	served := s.Publish(RealData().Catalog("community"))
	const versions = "jsonpath={range .items[*]}{.package} {.channel} {.version} {.csv} {.head} {.deprecation}{'\\n'}{end}"
	const matches = "jsonpath={range .items[*]}{.package} {.version} {.displayName} {.matched}{'\\n'}{end}"
	for _, command := range [][]string{{"list-available", "--all-versions", "-o", versions}, {"search", "operator", "-o", matches}} {
		fromFiles := s.Run(append(command, "--from-catalog", RealData().CatalogDir("community"))...)
		Expect(len(fromFiles.Rows())).To(BeNumerically(">", 30))
		Expect(s.Run(append(command, "--catalog", served.Name)...).Stdout).To(Equal(fromFiles.Stdout))
	}
})
