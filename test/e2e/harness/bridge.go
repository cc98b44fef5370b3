package harness

import (
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/kubectl-operator/kubectl-operator/test/bridge"
)

// Behind sends commands over a bridge. Other helpers go straight to the API server.
func (s Scenario) Behind(b *bridge.Bridge) *Scenario {
	s.bridge = b
	return &s
}

// Distant runs commands with the API server a round trip away.
func (s *Scenario) Distant(roundTrip time.Duration) *Scenario {
	GinkgoHelper()
	RequireTestCluster("it reroutes the API server")
	b := must(bridge.Distant(s.Config, roundTrip))
	DeferCleanup(b.Close)
	return s.Behind(b)
}

// Faulty runs commands over a bridge with faults, which the spec may Set anew.
func (s *Scenario) Faulty(faults ...bridge.Fault) (*Scenario, *bridge.FaultyBridge) {
	GinkgoHelper()
	RequireTestCluster("it reroutes the API server")
	b := must(bridge.Faulty(s.Config, faults...))
	DeferCleanup(b.Close)
	return s.Behind(b.Bridge), b
}
