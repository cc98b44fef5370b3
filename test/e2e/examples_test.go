package e2e_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

const examplePrefix = "kubectl operator "

var listedCommand = regexp.MustCompile(`^  ([a-z0-9-]+)  +[A-Z]`)

// examplesUnder returns each example in the help of a command and of all below it, without the plugin's name.
func examplesUnder(s *Scenario, path ...string) []string {
	GinkgoHelper()
	help := s.Run(append(path, "--help")...)
	Expect(help).To(Pass(Stdout("\nExamples:\n")))
	var examples, below []string
	var section string
	for line := range strings.SplitSeq(help.Stdout, "\n") {
		text, command := strings.TrimSpace(line), listedCommand.FindStringSubmatch(line)
		switch {
		case text == "" || strings.HasPrefix(text, "#"):
		case text == line:
			section = line
		case section == "Examples:":
			Expect(text).To(HavePrefix(examplePrefix))
			examples = append(examples, strings.TrimPrefix(text, examplePrefix))
		case command != nil && (len(path) > 0 || command[1] != "olmv1"):
			below = append(below, examplesUnder(s, append(slices.Clone(path), command[1])...)...)
		}
	}
	for _, example := range examples {
		if !slices.Contains(below, example) {
			below = append(below, example)
		}
	}
	return below
}

// An act runs the examples that match its pattern and no earlier one. The act without a pattern takes the rest.
type act struct {
	pattern string
	setUp   func()
}

var changing = regexp.MustCompile(`^(install|upgrade|uninstall|catalog (add|remove)) `)

// firstSpelling returns an example without olmv0, and in the plugin's own words for a change.
func firstSpelling(example string) string {
	if strings.HasPrefix(example, "olmv1 ") {
		return example
	}
	return strings.NewReplacer("olmv0 ", "", "create catalog", "catalog add", "delete catalog", "catalog remove").Replace(example)
}

// perform runs every example in a shell. A change that several spell is made once, and first rehearsed by the others.
func perform(s *Scenario, examples []string, acts ...act) {
	GinkgoHelper()
	actOf := func(example string) int {
		i := slices.IndexFunc(acts, func(a act) bool { return a.pattern != "" && regexp.MustCompile(a.pattern).MatchString(example) })
		if i < 0 {
			return slices.IndexFunc(acts, func(a act) bool { return a.pattern == "" })
		}
		return i
	}
	var ran []string
	run := func(example, suffix string) {
		GinkgoHelper()
		line := examplePrefix + strings.ReplaceAll(example, "registry.example.com", Registry()) + suffix
		Expect(s.StartProgram("bash", "-o", "pipefail", "-c", line).Wait()).To(Pass(StderrShould(Not(ContainSubstring("No resources found")))))
		ran = append(ran, example)
	}
	for i, each := range acts {
		if each.setUp != nil {
			each.setUp()
		}
		for _, example := range examples {
			if firstSpelling(example) != example || actOf(example) != i {
				continue
			}
			var rehearsal string
			if changing.MatchString(example) && !strings.Contains(example, "--dry-run") {
				rehearsal = " --dry-run"
			}
			for _, other := range examples {
				if other != example && firstSpelling(other) == example {
					run(other, rehearsal)
				}
			}
			run(example, "")
		}
	}
	Expect(ran).To(ConsistOf(examples))
}

// stageExamples provides what the examples take for granted, and returns the CRD of cockroachdb.
func stageExamples(s *Scenario) (*Scenario, fixture.CRDBuilder) {
	GinkgoHelper()
	RequireTestCluster("the examples' names are fixed, and could clash")
	database, alerts := s.CRD("Cockroachdb"), s.CRD("Alertmanager").Schema(`{properties: {replicas: {type: integer}}}`)
	catalog := fixture.Catalog(fixture.WithServer(),
		fixture.Package("cert-manager", fixture.Described("cert-manager", "Issues a TLS certificate.")).Channel("stable", "1.4.0"),
		fixture.Package("flux").Channel("stable", "0.25.3"),
		fixture.Package("argocd-operator").Channel("alpha", "0.6.0", "0.7.0"),
		fixture.Package("prometheus", fixture.Owns(alerts), fixture.Examples(alerts.Object("main", "{replicas: 3}"))).Channel("beta", "0.22.2", "0.32.0"),
		fixture.Package("cockroachdb", fixture.Described("CockroachDB", "A SQL database."), fixture.Owns(database), fixture.Examples(database.Object("example", "{}"))).
			Channel("stable", "2.0.9", "2.1.1").Channel("stable-v6.x", "6.0.0").Version("6.0.0", fixture.SkipRange("<6.0.0")))
	Expect(catalog.Push(s.Ctx, Registry(), "team/catalog:latest")).Error().NotTo(HaveOccurred())
	Expect(catalog.WriteDir(s.Ctx, filepath.Join(s.Home, "catalog"))).To(Succeed())

	set := newContextSet(withOwnBin(s))
	set.live("staging", s.Namespace)
	set.live("production", s.Namespace)
	staged := set.use()
	// The completer's link goes beside the plugin, and Graphviz may be missing.
	Expect(staged.StartProgram("sh", "-ec", `ln -s "$(command -v kubectl-operator)" bin; printf '#!/bin/sh\ngrep ^digraph' > bin/dot; chmod +x bin/dot`).Wait()).To(Pass())
	return staged, database
}

var _ = Describe("The examples in the help", Label("examples"), func() {
	It("all work, outside olmv1", func() {
		s, database := stageExamples(NewScenario())
		perform(s, examplesUnder(s),
			act{pattern: "^catalog add"},
			act{pattern: "^install"},
			act{pattern: "^(list-|get )operands", setUp: func() {
				Expect(s.Run("install", "cockroachdb", "--version", "2.0.9")).To(Pass())
				s.CreateOperand(database, "orders", "{}")
			}},
			act{setUp: func() { s.AwaitPendingPlan("cockroachdb.v2.1.1") }},
			act{pattern: "^upgrade"},
			act{pattern: "^uninstall", setUp: func() { Expect(s.Kubectl("delete", database.Name(), "orders")).To(Pass()) }},
			act{pattern: "^catalog remove"},
		)
	})

	It("all work, in olmv1", func() {
		s, database := stageExamples(NewV1Scenario())
		perform(s, examplesUnder(s, "olmv1"),
			act{pattern: "create catalog.*--priority"},
			act{pattern: "create catalog", setUp: func() { Expect(s.Kubectl("delete", "clustercatalog", "team-catalog")).To(Pass()) }},
			act{pattern: "install extension"},
			act{pattern: " install "},
			act{pattern: "update catalog.*tier=gold"},
			act{setUp: func() {
				s.CreateExtension("cert-manager")
				s.AwaitExtension("cert-manager", "1.4.0")
				s.CreateOperand(database, "orders", "{}")
			}},
			act{pattern: "upgrade|update extension"},
			act{pattern: "delete .*--dry-run"},
			act{pattern: "uninstall"},
			act{pattern: "update catalog"},
			act{pattern: "delete catalog"},
		)
	})
})
