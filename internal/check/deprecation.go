package check

import "github.com/kubectl-operator/kubectl-operator/pkg/graph"

// Deprecations returns the publisher's warnings about a package, a channel and bundles.
func Deprecations(pkg graph.Package, channel graph.Channel, entries ...graph.Entry) []Finding {
	var findings []Finding
	warn := func(what, message string) {
		if message != "" {
			finding := Warnf(CodeDeprecated, "%s is deprecated", what)
			finding.Evidence = []string{message}
			findings = append(findings, finding)
		}
	}
	warn("package "+pkg.Name, pkg.Deprecation)
	warn("channel "+channel.Name, channel.Deprecation)
	for _, entry := range entries {
		warn(entry.Name, entry.Deprecation)
	}
	return findings
}
