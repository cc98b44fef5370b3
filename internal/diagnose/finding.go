package diagnose

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Finding is a finding with whom it hits, and how to tell that it will last.
type Finding struct {
	check.Finding
	Stage Stage
	// Namespace is where operators suffer, or empty for everywhere.
	Namespace string
	// Package is the operator that suffers, or empty for the whole namespace.
	Package string
	// Patience is how long the fault must last before waiting is hopeless,
	// since OLM passes through many states that look like faults. Zero means
	// that it can clear at any time.
	Patience time.Duration
	// GraceEnds does for one snapshot what Patience does for a wait: until
	// then a healthy operator could look the same.
	GraceEnds time.Time
	// Repair is set when the fault can be cleared without losing data.
	Repair *Repair

	// catalog is the ClusterCatalog whose fault this finding would follow from.
	catalog string
}

// Concerns reports whether the finding affects one of the packages.
func (f Finding) Concerns(packages ...string) bool {
	return f.Package == "" || slices.Contains(packages, f.Package)
}

// MayPass reports whether, at that time, a healthy operator could look the same.
func (f Finding) MayPass(at time.Time) bool { return at.Before(f.GraceEnds) }

// about starts a finding. The rule adds its code and severity.
func about(object kube.Ref, format string, args ...any) *Finding {
	return &Finding{Finding: check.Finding{Object: object, Summary: fmt.Sprintf(format, args...)}}
}

func (f *Finding) because(evidence ...string) *Finding {
	f.Evidence = append(f.Evidence, evidence...)
	return f
}

func (f *Finding) try(text string, commands ...string) *Finding {
	f.Fix = advice.Do(text, commands...)
	return f
}

// graced notes that a healthy operator may look like this for a while.
func (f *Finding) graced(since time.Time, grace time.Duration) *Finding {
	f.GraceEnds = since.Add(grace)
	return f
}

func (f *Finding) hopelessAfter(patience time.Duration) *Finding {
	f.Patience = patience
	return f
}

func (f *Finding) repairedBy(repair Repair) *Finding {
	f.Repair = &repair
	return f
}

// refusedIn gives the fix for a pod that a namespace does not admit.
func (f *Finding) refusedIn(namespace string) *Finding {
	return f.try("Change the quota or the policy that the message names.", advice.Kubectl("describe", "namespace", namespace))
}

// heldByFinalizers adds what a deleted object waits for, and allows its controller time for that.
func (f *Finding) heldByFinalizers(object metav1.Object) *Finding {
	return f.because(advice.List("finalizers", object.GetFinalizers())).graced(object.GetDeletionTimestamp().Time, patienceStartup)
}

// How long OLM and Kubernetes take to get out of a state on their own, with a margin.
const (
	patienceFinal    = time.Second
	patienceBrief    = 10 * time.Second
	patienceRetry    = 20 * time.Second
	patienceStartup  = 45 * time.Second
	patienceSchedule = 3 * time.Minute
	patienceRollout  = 5 * time.Minute
)
