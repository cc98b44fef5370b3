package e2e_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = Describe("the catalog cache", Ordered, func() {
	var s *Scenario
	var app *fixture.PackageBuilder
	var catalog *Catalog
	var admin *User

	BeforeAll(func() {
		RequireTestCluster("it counts requests")
		s = NewScenario()
		app = s.Package("app").Channel("stable", "1.0.0")
		// The serving container's image then stays the same from release to release.
		catalog = s.PublishAs("catalog", fixture.Catalog(app), ExtractContent())
		admin = s.NewAdmin()
	})

	entries := func() []string {
		paths, _ := filepath.Glob(filepath.Join(s.CacheDir(), "kubectl-operator", "catalogs", "*"))
		return paths
	}
	// dials describes the package as a user, and reports whether that took a port-forward.
	dials := func(user *User, version string, flags ...string) bool {
		GinkgoHelper()
		before := len(user.Requests())
		Expect(s.As(user).Run(append([]string{"describe", app.Name, "-c", catalog.Name}, flags...)...)).To(Pass(Stdout(version + " (by Example)")))
		for _, request := range user.Requests()[before:] {
			if strings.Contains(request.URI, "/portforward") {
				return true
			}
		}
		return false
	}

	It("is neither read nor written under --no-cache", func() {
		Expect(dials(admin, "1.0.0", "--no-cache")).To(BeTrue())
		Expect(entries()).To(BeEmpty())
		Expect(dials(admin, "1.0.0")).To(BeTrue())
		Expect(dials(admin, "1.0.0", "--no-cache")).To(BeTrue())
	})

	It("spares the second command the port-forward", func() {
		Expect(dials(admin, "1.0.0")).To(BeFalse())
	})

	It("keeps identities apart", func() {
		second := s.NewUser("second")
		s.GrantEverywhere(second, fixture.Rule("*", "*", "*"))
		Expect(dials(second, "1.0.0")).To(BeTrue())
		Expect(s.As(s.NewTenant()).Run("graph", app.Name)).To(Pass(Stderr("the edges and the path are unknown")))
	})

	It("rebuilds damaged entries", func() {
		Expect(entries()).NotTo(BeEmpty())
		for _, path := range entries() {
			Expect(os.Truncate(path, 20)).To(Succeed())
		}
		Expect(dials(admin, "1.0.0")).To(BeTrue())
		Expect(dials(admin, "1.0.0")).To(BeFalse())
	})

	It("shows a new release at once", func() {
		app.Channel("stable", "1.1.0")
		catalog.Republish()
		Expect(dials(admin, "1.1.0")).To(BeTrue())
		Expect(s.As(admin).Run("list-available", app.Name)).To(Pass(Stdout(app.CSV("1.1.0"))))
	})

	It("reads a named catalog without the package server", func() {
		s.Pause(PackageServer)
		Expect(s.Run("list-available")).To(FailWith("--catalog NAMESPACE/NAME"))
		Expect(s.Run("search", "app", "--catalog", catalog.Ref())).To(Pass(Stdout(app.Name, "1.1.0")))
	})
})
