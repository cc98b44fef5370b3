package e2e_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/fixture"
)

var _ = DescribeTable("A catalog is cached whole or not at all", Label("faults"), func(group string, newScenario func() *Scenario, serve func(*Scenario, fixture.Content)) {
	// The stream is several times as long as the cut, however well it is compressed.
	const releases, cutAt = 20, 100_000
	s := newScenario()
	app := s.Package("app")
	for minor := range releases {
		var noise strings.Builder
		for range 1000 {
			noise.WriteString(rand.Text())
		}
		version := fmt.Sprintf("1.%d.0", minor)
		app.Channel("stable", version).Version(version, fixture.Property("example.com/noise", fmt.Sprintf("%q", &noise)))
	}
	serve(s, app)
	graph := []string{group, "graph", app.Name, "-o", "json"}
	truth := s.Run(append(graph, "--no-cache")...)
	Expect(truth).To(Pass(Stdout(app.CSV("1.0.0"), app.CSV("1.19.0"))))
	tellTruth := Pass(StdoutShould(Equal(truth.Stdout)))

	By("cutting every port-forward in mid-stream")
	var cuts atomic.Int64
	cut := bridge.Cut(cutAt, func() { cuts.Add(1) })
	behind, way := s.Faulty(cut)
	Expect(behind.Run(graph...)).To(Or(FailWith("was cut off"), Pass(Stderr("the edges and the path are unknown"))))
	Expect(cuts.Swap(0)).To(BeNumerically(">", 1))

	By("cutting only the first, after which the cache has nothing to offer")
	way.Set(bridge.On(bridge.Turns(bridge.PortForwards, func(turn int) bool { return turn == 1 }), cut))
	Expect(behind.Run(graph...)).To(tellTruth)
	Expect(cuts.Load()).To(BeEquivalentTo(1))

	By("racing to fill an empty cache")
	way.Set()
	cache := GinkgoT().TempDir()
	graph = append(graph, "--cache-dir", cache)
	Together(make([]int, 6), func(int) { Expect(behind.Run(graph...)).To(tellTruth) })
	Expect(filepath.Glob(filepath.Join(cache, "*", "*", "partial-*"))).To(BeEmpty())
	way.Set(bridge.On(bridge.PortForwards, bridge.Answer(http.StatusServiceUnavailable)))
	Expect(behind.Run(graph...)).To(tellTruth)
},
	Entry("from a registry pod", "olmv0", NewScenario, func(s *Scenario, app fixture.Content) { s.Publish(app) }),
	Entry("from catalogd", "olmv1", NewV1Scenario, func(s *Scenario, app fixture.Content) { s.Serve(app) }),
)
