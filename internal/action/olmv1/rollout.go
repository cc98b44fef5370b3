package olmv1

import (
	"context"
	"fmt"
	"slices"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// mispredictionPatience allows for an applier that shows the old bundle under the new generation for one pass.
const mispredictionPatience = 10 * time.Second

// retryPatience allows for the other extensions in the queue: OLM works on one at a time.
const retryPatience = 90 * time.Second

// A rollout follows one extension until it runs.
type rollout struct {
	cluster *kube.Cluster
	subject Subject
	// accepted names the bundles that will do. If it is empty, any within the range will.
	accepted []string
	within   graph.Range
	// expected is set when the extension need not exist yet.
	expected bool
	// nudged is set when OLM was only asked to try again, so that its last failure still looks current.
	nudged bool

	// extension is as it was last seen.
	extension *ocv1.ClusterExtension
}

func newRollout(cluster *kube.Cluster, extension string, accepted ...string) *rollout {
	return &rollout{cluster: cluster, subject: Subject{Name: extension}, accepted: accepted}
}

func (r *rollout) step() plan.Step { return plan.UntilRunning(r.goal(), r.await) }

// await is awaitApplied, then awaitRunning.
func (r *rollout) await(ctx context.Context, run *plan.Run) error {
	if err := r.awaitApplied(ctx, run); err != nil {
		return err
	}
	return r.awaitRunning(ctx, run)
}

// awaitApplied waits until OLM has applied an acceptable bundle for the present spec.
func (r *rollout) awaitApplied(ctx context.Context, run *plan.Run) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher := kube.NewWatcher(ctx, r.cluster)
	extensions, catalogs := kube.Watch[ocv1.ClusterExtension](watcher), kube.Watch[ocv1.ClusterCatalog](watcher)
	if err := watcher.Sync(); err != nil {
		return err
	}
	return run.Await(ctx, watcher.Changed(), func() (plan.Progress, error) {
		return r.applied(extensions, catalogs.Items())
	})
}

func (r *rollout) applied(extensions *kube.Mirror[ocv1.ClusterExtension], catalogs []*ocv1.ClusterCatalog) (plan.Progress, error) {
	if err := extensions.Err(); err != nil {
		return plan.Progress{}, err
	}
	extension, err := r.subject.among(extensions.Items())
	switch {
	case err != nil:
		return plan.Progress{}, err
	case (extension == nil || extension.DeletionTimestamp != nil) && r.expected:
		return plan.Progress{Blocker: "a ClusterExtension for " + r.subject.Name}, nil
	case extension == nil || extension.DeletionTimestamp != nil:
		return plan.Progress{}, fmt.Errorf("something else has deleted extension %q", r.subject.Name)
	}
	r.extension = extension
	progress := plan.Progress{Blocker: "OLM to install " + r.goal()}
	installed := olm.InstalledBundle(extension)
	switch {
	case !olm.IsApplied(extension):
		progress.Faults = faultsOf(extension, catalogs, nil, nil)
		for i := range progress.Faults {
			if r.nudged && progress.Faults[i].Patience > 0 {
				progress.Faults[i].Patience = max(progress.Faults[i].Patience, retryPatience)
			}
		}
	case slices.Contains(r.accepted, installed.Name), len(r.accepted) == 0 && r.within.Contains(installed.Version):
		progress.Done = true
	case len(r.accepted) > 0:
		progress.Faults = []diagnose.Finding{{Patience: mispredictionPatience, Finding: check.Finding{
			Code: check.CodeVersion, Severity: check.Error, Object: kube.RefTo(extension),
			Summary: fmt.Sprintf("OLM has settled on %s", installed.Name),
			Fix:     advice.Do("A catalog or the extension has changed meanwhile. Run the command again."),
		}}}
	default:
		progress.Blocker += fmt.Sprintf(" in place of %s", installed.Version)
	}
	return progress, nil
}

func (r *rollout) goal() string {
	switch {
	case len(r.accepted) > 0:
		return r.accepted[0]
	case r.within.IsZero():
		return r.subject.Name
	default:
		return r.subject.Name + " " + r.within.String()
	}
}

// awaitRunning waits for what OLM does not. Its watches start only now, so
// that they cannot show the Deployments of the bundle before.
func (r *rollout) awaitRunning(ctx context.Context, run *plan.Run) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher, own := kube.NewWatcher(ctx, r.cluster), ownedBy(r.extension.Name)
	in := client.InNamespace(r.extension.Spec.Namespace)
	extensions := kube.Watch[ocv1.ClusterExtension](watcher, client.MatchingFields{"metadata.name": r.extension.Name})
	deployments, pods := kube.Watch[appsv1.Deployment](watcher, in, own), kube.Watch[corev1.Pod](watcher, in)
	crds := kube.Watch[apiextensionsv1.CustomResourceDefinition](watcher, own)
	if err := watcher.Sync(); err != nil {
		return err
	}
	return run.Await(ctx, watcher.Changed(), func() (plan.Progress, error) {
		if progress, err := r.applied(extensions, nil); err != nil || !progress.Done {
			return progress, err
		}
		if err := deployments.Err(); err != nil {
			return plan.Progress{}, err
		}
		for _, deployment := range deployments.Items() {
			if !kube.IsAvailable(deployment) {
				return plan.Progress{Blocker: "Deployment " + deployment.Name + " to be available", Faults: faultsOf(r.extension, nil, deployments.Items(), pods.Items())}, nil
			}
		}
		for _, crd := range crds.Items() {
			if crd.DeletionTimestamp == nil && !kube.IsEstablished(crd) {
				return plan.Progress{Blocker: "CRD " + crd.Name + " to be established"}, nil
			}
		}
		return plan.Progress{Done: true}, nil
	})
}

// faultsOf leaves out what merely warns.
func faultsOf(extension *ocv1.ClusterExtension, catalogs []*ocv1.ClusterCatalog, deployments []*appsv1.Deployment, pods []*corev1.Pod) []diagnose.Finding {
	return slices.DeleteFunc(diagnose.OfExtension(extension, catalogs, deployments, pods), func(f diagnose.Finding) bool { return f.Severity != check.Error })
}

func notWaiting(extension string) check.Finding {
	finding := check.Notef(check.CodeVersion, "not waiting until it runs")
	finding.Fix = advice.Do("To follow it from here:", advice.Plugin("olmv1", "wait", extension))
	return finding
}

func debugFix(extension string) advice.Fix {
	return advice.Do("The extension stays in place. To see where it stands:", advice.Plugin("olmv1", "debug", extension))
}
