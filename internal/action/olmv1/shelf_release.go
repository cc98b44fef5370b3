package olmv1

import (
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// A release is one bundle of one catalog.
type release struct {
	graph.Entry
	offer offer
}

// builds names the release, then the other builds of its version, among which OLM v1 before 1.8 takes any.
func (r release) builds() []string {
	names := []string{r.Name}
	for _, other := range r.offer.Choices(graph.Filter{Range: graph.Exactly(r.Version)}, graph.Entry{}) {
		names = append(names, other.Name)
	}
	return names
}

func (r release) deprecations(filter graph.Filter) []check.Finding {
	findings := check.Deprecations(r.offer.Package.Package, graph.Channel{}, r.Entry)
	for _, channel := range r.offer.Channels {
		if slices.Contains(filter.Channels, channel.Name) {
			findings = append(findings, check.Deprecations(graph.Package{}, channel)...)
		}
	}
	return findings
}

// unknownChannels catches a misspelled channel beside a real one, which OLM would accept in silence.
func (r release) unknownChannels(filter graph.Filter) (findings []check.Finding) {
	for _, name := range filter.Channels {
		if _, err := r.offer.Channel(name); err != nil {
			findings = append(findings, check.Warnf(check.CodeCatalog, "%v", err))
		}
	}
	return findings
}
