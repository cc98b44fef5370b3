package olmv0

import (
	"context"
	"errors"
	"slices"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// Rules limit what a command may approve.
type Rules struct {
	// AlsoUpgrade names the other operators that an InstallPlan may move.
	AlsoUpgrade   []string
	SkipPreflight check.Overrides
}

// A session is what the steps of one plan share: a namespace, and a live view of it.
type session struct {
	cluster   *kube.Cluster
	namespace string
	rules     Rules
	preflight *preflight
	// unpacks holds the bundle images that OLM is expected to unpack, by the namespace of their catalog.
	unpacks map[string][]string

	view *view
}

func newSession(cluster *kube.Cluster, namespace string, rules Rules) *session {
	return &session{
		cluster: cluster, namespace: namespace, rules: rules,
		preflight: newPreflight(cluster), unpacks: map[string][]string{},
	}
}

// expectUnpack lets a wait tell its own unpack pods from those of other namespaces.
func (s *session) expectUnpack(source catalog.Ref, image string) {
	if image != "" {
		s.unpacks[source.Namespace] = append(s.unpacks[source.Namespace], image)
	}
}

// view mirrors a namespace. Workloads only serve to explain a failure, so a user need not be allowed to see them.
type view struct {
	watcher       *kube.Watcher
	subscriptions *kube.Mirror[v1alpha1.Subscription]
	plans         *kube.Mirror[v1alpha1.InstallPlan]
	csvs          *kube.Mirror[v1alpha1.ClusterServiceVersion]
	groups        *kube.Mirror[operatorsv1.OperatorGroup]
	deployments   *kube.Mirror[appsv1.Deployment]
	pods          *kube.Mirror[corev1.Pod]
	unpackPods    []*kube.Mirror[corev1.Pod]
}

// watch opens the view on first use. It lives as long as the context, which all steps share.
func (s *session) watch(ctx context.Context) (*view, error) {
	if s.view != nil {
		return s.view, nil
	}
	watcher, in := kube.NewWatcher(ctx, s.cluster), client.InNamespace(s.namespace)
	s.view = &view{
		watcher:       watcher,
		subscriptions: kube.Watch[v1alpha1.Subscription](watcher, in),
		plans:         kube.Watch[v1alpha1.InstallPlan](watcher, in),
		csvs:          kube.Watch[v1alpha1.ClusterServiceVersion](watcher, in, kube.OriginalCSVs()),
		groups:        kube.Watch[operatorsv1.OperatorGroup](watcher, in),
		deployments:   kube.Watch[appsv1.Deployment](watcher, in, client.HasLabels{olm.OwnerLabel}),
		pods:          kube.Watch[corev1.Pod](watcher, in),
	}
	for namespace := range s.unpacks {
		s.view.unpackPods = append(s.view.unpackPods, kube.Watch[corev1.Pod](watcher, client.InNamespace(namespace), client.HasLabels{olm.UnpackLabel}))
	}
	return s.view, watcher.Sync()
}

// snapshot returns the namespace as the view has it now.
func (s *session) snapshot(ctx context.Context) (*diagnose.Snapshot, error) {
	v, err := s.watch(ctx)
	if err == nil {
		err = errors.Join(v.subscriptions.Err(), v.plans.Err(), v.csvs.Err(), v.groups.Err())
	}
	if err != nil {
		return nil, err
	}
	return &diagnose.Snapshot{
		Taken: time.Now(),
		Namespace: olm.Namespace{
			Name: s.namespace, Subscriptions: v.subscriptions.Items(), InstallPlans: v.plans.Items(),
			CSVs: v.csvs.Items(), Groups: v.groups.Items(),
		},
		Deployments: v.deployments.Items(),
		Pods:        v.pods.Items(),
		UnpackPods:  s.unpackPods(),
	}, nil
}

func (s *session) unpackPods() []*corev1.Pod {
	if s.view == nil {
		return nil
	}
	var pods []*corev1.Pod
	for _, mirror := range s.view.unpackPods {
		pods = append(pods, mirror.Items()...)
	}
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return !slices.Contains(s.unpacks[pod.Namespace], diagnose.UnpackedImage(pod))
	})
}

// await looks at the namespace after each change to it.
func (s *session) await(ctx context.Context, run *plan.Run, look func(*diagnose.Snapshot) (plan.Progress, error)) error {
	v, err := s.watch(ctx)
	if err != nil {
		return err
	}
	return run.Await(ctx, v.watcher.Changed(), func() (plan.Progress, error) {
		snapshot, err := s.snapshot(ctx)
		if err != nil {
			return plan.Progress{}, err
		}
		return look(snapshot)
	})
}

// faults returns what is wrong with the packages at the given stages.
func faults(snapshot *diagnose.Snapshot, packages []string, stages ...diagnose.Stage) []diagnose.Finding {
	return slices.DeleteFunc(diagnose.Run(snapshot, stages...), func(f diagnose.Finding) bool {
		ordinary := f.Patience == 0 && f.MayPass(snapshot.Taken)
		return ordinary || f.Severity != check.Error || !f.Concerns(packages...)
	})
}

// The stages at which a wait can get stuck before approval, and after it.
var (
	beforeApproval = []diagnose.Stage{diagnose.StageGroup, diagnose.StageResolution, diagnose.StageUnpack, diagnose.StagePlan}
	afterApproval  = []diagnose.Stage{diagnose.StageGroup, diagnose.StagePlan, diagnose.StageWorkload, diagnose.StageCSV}
)
