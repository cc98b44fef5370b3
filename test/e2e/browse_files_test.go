package e2e_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("browsing with --from-catalog", Ordered, ContinueOnFailure, func() {
	const hostile = "x\"]; evil [label=\"<b>\x1b[31m\u202e"
	var s *Scenario
	var app, odd *fixture.PackageBuilder

	BeforeAll(func() {
		s = NewScenario().WithEnv("KUBECONFIG=" + os.DevNull)
		app = fixture.Package("app", fixture.Owns(s.CRD("Widget"))).
			Channel("stable", "1.0.0", "1.1.0", "1.2.0", "2.0.0").
			Version("1.2.0", fixture.SkipRange("<1.2.0"))
		odd = fixture.Package("odd", fixture.Described(hostile, hostile+" &#27;[31m"), fixture.Deprecated(hostile),
			fixture.EditCSV(func(csv *v1alpha1.ClusterServiceVersion) { csv.Spec.Provider.Name = hostile })).Channel(hostile, "1.0.0")
		Expect(fixture.Catalog(app, odd).WriteDir(s.Ctx, filepath.Join(s.Home, "catalog"))).To(Succeed())
	})

	It("answers each command from a directory, a file or an image, with no kubeconfig", func() {
		for _, location := range []string{"catalog", "catalog/app/catalog.json", s.PushCatalog("files", app).Image} {
			from := "--from-catalog=" + location
			Expect(s.Run("list-available", from).Rows()).To(ContainElement([]string{"app", location, "stable", "app.v2.0.0"}))
			Expect(s.Run("search", "widget", from, "-o", "name").Stdout).To(Equal("app\n"))
			Expect(s.Run("describe", "app", "-v", "1.1.0", from)).To(Pass(Stdout("app 1.1.0 (by Example)", "Widget")))
			Expect(browseGraph(s, "app", "--from", "1.0.0", from).Path).To(Equal(browsedPath(app, "1.2.0", "2.0.0")))
		}
	})

	It("follows a tag to its new image", func() {
		image := s.PushCatalog("files", fixture.Package("app").Channel("stable", "5.0.0")).Image
		Expect(s.Run("list-available", "--from-catalog", image)).To(Pass(Stdout("app.v5.0.0")))
	})

	It("stops the path at --to, and refuses a target that OLM jumps over", func() {
		graph := []string{"graph", "app", "--from-catalog", "catalog", "--from", "1.0.0"}
		Expect(browseGraph(s, append(graph[1:], "--to", "1.x")...).Path).To(Equal(browsedPath(app, "1.2.0")))
		Expect(s.Run(append(graph, "--to", "1.1.0")...)).To(And(FailWith("would jump over 1.1.0"), Stdout("1.1.0  unreachable")))
		Expect(s.Run(append(graph, "-o", "dot")...)).To(Pass(Stdout("digraph", `n3 -> n1 [tooltip="skipRange", style=dashed, label="skipRange", color=`)))
		Expect(s.Run(append(graph, "-o", "mermaid")...)).To(Pass(Stdout("flowchart BT", "n3 ==>|skipRange| n1", "n3 --> n2")))
		Expect(s.Run(append(graph, "-o", "png")...)).To(ExitWith(2, Stderr("dot, mermaid")))
		Expect(s.Run("graph", "app", "--from-catalog", "catalog", "--to", "2.0.0")).To(FailWith("--from"))
		Expect(browseGraph(s, "app", "--from-catalog", "catalog", "--from", "0.9.0").Path).To(Equal(browsedPath(app, "1.2.0", "2.0.0")))
	})

	It("treats a catalog's text as data", func() {
		for _, command := range []string{
			"list-available --all-versions", "list-available -o wide", "search odd -o wide", "describe odd -L", "describe odd -o yaml",
			"describe odd -C absent", "graph odd", "graph odd -o dot", "graph odd -o mermaid", "graph odd -o json",
		} {
			result := s.Run(append(strings.Fields(command), "--from-catalog", "catalog")...)
			Expect(result.Stdout+result.Stderr).To(And(ContainSubstring("evil"), Not(MatchRegexp(`[\x1b\x{202e}]`))), command)
		}
		Expect(s.Run("graph", "odd", "--from-catalog", "catalog", "-o", "dot")).To(Pass(Stdout(`x\"]; evil [label=\"<b>`)))
		Expect(s.Run("graph", "odd", "--from-catalog", "catalog", "-o", "mermaid")).To(Pass(Stdout(`x#34;#93;#59; evil #91;label#61;#34;#60;b#62;`)))
	})

	It("names a broken file, and still shows the others", func() {
		path := s.WriteFile("catalog/notes/broken.yaml", "schema: olm.package\r\nname: [broken\r\n")
		DeferCleanup(os.Remove, path)
		Expect(s.Run("list-available", "--from-catalog", "catalog")).To(Pass(Stdout("app.v2.0.0"), Stderr("catalog/notes/broken.yaml", "line 2")))
		s.WriteFile("catalog/.indexignore", "\uFEFFnotes\r\n")
		Expect(s.Run("list-available", "--from-catalog", "catalog")).To(Pass(StderrShould(BeEmpty())))
	})

	It("says what is wrong with a location", func() {
		Expect(s.Run("list-available", "--from-catalog", "catalogs/typo")).To(FailWith("no directory or file"))
		Expect(s.Run("list-available", "--from-catalog", GinkgoT().TempDir())).To(FailWith("holds no package"))
		Expect(s.Run("list-available", "--from-catalog", Registry()+"/absent:latest")).To(FailWith("cannot read image"))
		Expect(s.Run("list-available", "--from-catalog", "catalog", "--catalog", "other")).To(ExitWith(2))
	})

	It("keeps a real channel of 228 entries on one screen", func() {
		graph := []string{"graph", "sn-operator", "--from-catalog", RealData().CatalogDir("operatorhub"), "--from", "0.9.0"}
		folded := s.Run(graph...)
		Expect(folded).To(Pass(Stdout("0.11.3", "head", "start", "-o wide shows all 228 entries")))
		Expect(len(folded.Rows())).To(BeNumerically("<", 30))
		Expect(len(s.Run(append(graph, "-o", "wide")...).Rows())).To(BeNumerically(">", 228))
	})

	It("finds no fault in the real catalogs that opm accepts", func() {
		for catalog, packages := range map[string]int{"operatorhub": 390, "community": 37, "okderators": 16, "gatekeeper": 1} {
			result := s.Run("list-available", "--from-catalog", RealData().CatalogDir(catalog), "-o", "name")
			Expect(result).To(Pass(StderrShould(BeEmpty())))
			Expect(result.Rows()).To(HaveLen(packages))
		}
	})

	It("names the file and the fault of each real package that opm rejects", func() {
		dir := RealData().CatalogDir("invalid")
		result := s.Run("list-available", "--from-catalog", dir, "-o", "name")
		Expect(result).To(Pass(Stderr("stranded bundles", `invalid skipRange "<v1.14.0"`)))
		Expect(result.Rows()).To(HaveLen(8))
		Expect(s.Run("graph", "infinispan", "--from-catalog", dir)).To(Pass(StdoutShould(MatchRegexp(`2\.4\.6 +stranded`))))
		for _, row := range result.Rows() {
			Expect(result).To(Stderr(filepath.Join(dir, row[0], "catalog.json") + ": package " + row[0] + " is invalid"))
		}
	})
})
