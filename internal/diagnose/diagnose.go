// Package diagnose explains why an operator is stuck. Each rule is a pure
// function of a snapshot of the cluster.
package diagnose

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// Snapshot is what the rules see of one namespace.
type Snapshot struct {
	olm.Namespace
	Deployments []*appsv1.Deployment
	// Pods has those of the operators, and those that unpack their bundles.
	Pods []*corev1.Pod
}

// Stage is a link in the chain from a Subscription to a running pod. A fault
// at one stage causes faults at the later ones.
type Stage int

// The stages, in order.
const (
	StageGroup Stage = iota
	StageResolution
	StageUnpack
	StagePlan
	StageWorkload
	StageCSV
)

// Finding is a finding with what a waiting command needs to know of it.
type Finding struct {
	check.Finding
	Stage Stage
	// Package is the operator that suffers, or empty for the whole namespace.
	Package string
	// Patience is how long the fault must last before waiting is hopeless,
	// since OLM passes through many states that look like faults. Zero means
	// that it can clear at any time.
	Patience time.Duration
}

// Rule recognises one kind of fault.
type Rule struct {
	Code  check.Code
	Stage Stage
	Find  func(*Snapshot) []Finding
}

// Rules returns all rules, the earliest cause first.
func Rules() []Rule {
	return []Rule{
		groupCount,
		resolutionFailed,
		unpackPodStuck, unpackFailed,
		planFailed, csvMissing,
		podStuck, podsRefused,
		requirementsUnmet, csvFailed, upgradeVetoed,
	}
}

// Run applies the rules and returns their findings, the earliest cause first.
func Run(snapshot *Snapshot) []Finding {
	var findings []Finding
	for _, rule := range Rules() {
		for _, finding := range rule.Find(snapshot) {
			finding.Code, finding.Stage = rule.Code, rule.Stage
			if finding.Severity == "" {
				finding.Severity = check.Error
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// Concerns reports whether the finding affects one of the packages.
func (f Finding) Concerns(packages ...string) bool {
	return f.Package == "" || slices.Contains(packages, f.Package)
}

// How long OLM and Kubernetes take to get out of a state on their own, with a margin.
const (
	patienceFinal    = time.Second
	patienceBrief    = 10 * time.Second
	patienceRetry    = 20 * time.Second
	patienceStartup  = 45 * time.Second
	patienceSchedule = 3 * time.Minute
)
