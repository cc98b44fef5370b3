package harness

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
)

// Faulty runs commands over a bridge with faults, which the spec may Set anew.
// Other helpers go straight to the API server.
func (s *Scenario) Faulty(faults ...bridge.Fault) (*Scenario, *bridge.FaultyBridge) {
	GinkgoHelper()
	RequireTestCluster("it reroutes the API server")
	b := must(bridge.Faulty(s.Config, faults...))
	DeferCleanup(b.Close)
	behind := *s
	behind.bridge = b.Bridge
	return &behind, b
}
