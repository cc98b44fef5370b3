package diagnose

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var (
	noon      = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	yesterday = metav1.NewTime(noon.AddDate(0, 0, -1))
	justNow   = metav1.NewTime(noon.Add(-time.Second))
)

// A world is a snapshot in the making. It starts with app.v1 running at the head of its channel.
type world struct {
	*Snapshot
	sub        *v1alpha1.Subscription
	csv        *v1alpha1.ClusterServiceVersion
	group      *operatorsv1.OperatorGroup
	deployment *appsv1.Deployment
	pod        *corev1.Pod
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "team", Name: name, UID: types.UID(name), CreationTimestamp: yesterday}
}

func newWorld() *world {
	w := &world{Snapshot: &Snapshot{Taken: noon, Namespace: olm.Namespace{Name: "team"}, Unread: map[Input]string{}}}
	w.OLM = Platform{GlobalNamespace: "olm", Deployments: mapped([]string{catalogOperator, olmOperator}, func(name string) *appsv1.Deployment {
		return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "olm", Name: name}, Status: appsv1.DeploymentStatus{AvailableReplicas: 1}}
	})}
	w.Catalogs = []Catalog{{Namespace: "olm", Name: "hub", Created: yesterday.Time, State: olm.Connected}}
	w.group = w.addGroup("own")
	w.sub, w.csv = w.install("app")
	w.deployment = &appsv1.Deployment{
		ObjectMeta: named("manager"), Status: appsv1.DeploymentStatus{AvailableReplicas: 1},
		Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "old"}}},
	}
	w.deployment.Labels = map[string]string{olm.OwnerLabel: "app.v1"}
	w.pod = podOf(w.deployment)
	w.Deployments, w.Pods = []*appsv1.Deployment{w.deployment}, []*corev1.Pod{w.pod}
	return w
}

func (w *world) addGroup(name string) *operatorsv1.OperatorGroup {
	group := &operatorsv1.OperatorGroup{ObjectMeta: named(name), Spec: operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{"team"}}}
	w.Groups = append(w.Groups, group)
	return group
}

func (w *world) subscribe(pkg string) *v1alpha1.Subscription {
	sub := &v1alpha1.Subscription{ObjectMeta: named(pkg), Status: v1alpha1.SubscriptionStatus{LastUpdated: yesterday}, Spec: &v1alpha1.SubscriptionSpec{
		Package: pkg, Channel: "stable", CatalogSource: "hub", CatalogSourceNamespace: "olm", InstallPlanApproval: v1alpha1.ApprovalManual,
	}}
	w.Subscriptions = append(w.Subscriptions, sub)
	return sub
}

func (w *world) install(pkg string) (*v1alpha1.Subscription, *v1alpha1.ClusterServiceVersion) {
	sub, name := w.subscribe(pkg), pkg+".v1"
	sub.Status.InstalledCSV, sub.Status.CurrentCSV, sub.Status.State = name, name, v1alpha1.SubscriptionStateAtLatest
	w.Offers = append(w.Offers, Offer{
		Package: pkg, Catalog: "hub", CatalogNamespace: "olm", DefaultChannel: "stable",
		Channels: []Channel{{Name: "stable", Head: name, Entries: []string{name}}},
	})
	return sub, w.addCSV(pkg, name)
}

func propertiesOf(pkg string, more ...string) string {
	return `{"properties":[` + strings.Join(append(more, `{"type":"olm.package","value":{"packageName":"`+pkg+`","version":"1.0.0"}}`), ",") + `]}`
}

func (w *world) addCSV(pkg, name string) *v1alpha1.ClusterServiceVersion {
	csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: named(name)}
	csv.Annotations = map[string]string{olm.PropertiesAnnotation: propertiesOf(pkg)}
	csv.Spec.CustomResourceDefinitions.Owned = []v1alpha1.CRDDescription{{Name: "widgets." + pkg + ".io", Version: "v1", Kind: "Widget"}}
	csv.Status.Phase, csv.Status.LastTransitionTime = v1alpha1.CSVPhaseSucceeded, &yesterday
	w.CSVs = append(w.CSVs, csv)
	return csv
}

// release puts app.v2 at the head of the channel.
func (w *world) release() {
	w.Offers[0].Channels[0] = Channel{Name: "stable", Head: "app.v2", Entries: []string{"app.v2", "app.v1"}}
}

// planUpgrade has OLM plan app.v2.
func (w *world) planUpgrade(phase v1alpha1.InstallPlanPhase, message string) *v1alpha1.InstallPlan {
	w.release()
	made := &v1alpha1.InstallPlan{
		ObjectMeta: named("install-2"),
		Spec:       v1alpha1.InstallPlanSpec{ClusterServiceVersionNames: []string{"app.v2"}, Approved: phase != v1alpha1.InstallPlanPhaseRequiresApproval},
		Status:     v1alpha1.InstallPlanStatus{Phase: phase, Message: message, StartTime: &yesterday, Plan: []*v1alpha1.Step{stepFor("app", "app.v2", "app.v1")}},
	}
	w.InstallPlans = append(w.InstallPlans, made)
	w.sub.Status.CurrentCSV, w.sub.Status.State = "app.v2", v1alpha1.SubscriptionStateUpgradePending
	w.sub.Status.InstallPlanRef = &corev1.ObjectReference{Name: made.Name}
	return made
}

func stepFor(pkg, csv, replaces string) *v1alpha1.Step {
	return &v1alpha1.Step{Resolving: csv, Resource: v1alpha1.StepResource{
		Kind: v1alpha1.ClusterServiceVersionKind, Name: csv, CatalogSource: "hub", CatalogSourceNamespace: "olm",
		Manifest: fmt.Sprintf(`{"kind":"ConfigMap","replaces":%q,"properties":%q}`, replaces, propertiesOf(pkg)),
	}}
}

// rollOut has app.v2 stand beside app.v1, and makes it the world's CSV.
func (w *world) rollOut(phase v1alpha1.ClusterServiceVersionPhase, reason v1alpha1.ConditionReason) {
	w.planUpgrade(v1alpha1.InstallPlanPhaseComplete, "")
	w.csv.Status.Phase = v1alpha1.CSVPhaseReplacing
	w.csv = w.addCSV("app", "app.v2")
	w.csv.Spec.Replaces, w.csv.Status.Phase, w.csv.Status.Reason = "app.v1", phase, reason
	w.sub.Status.InstalledCSV, w.sub.Status.State = "app.v2", v1alpha1.SubscriptionStateAtLatest
}

func (w *world) fail(reason v1alpha1.ConditionReason, message string) {
	w.csv.Status.Phase, w.csv.Status.Reason, w.csv.Status.Message = v1alpha1.CSVPhaseFailed, reason, message
}

func (w *world) lack(requirements ...v1alpha1.RequirementStatus) {
	w.csv.Status.Phase, w.csv.Status.Reason, w.csv.Status.RequirementStatus = v1alpha1.CSVPhasePending, v1alpha1.CSVReasonRequirementsNotMet, requirements
}

// condition sets one on all Subscriptions, as OLM does.
func (w *world) condition(kind v1alpha1.SubscriptionConditionType, message string) {
	for _, sub := range w.Subscriptions {
		sub.Status.SetCondition(v1alpha1.SubscriptionCondition{Type: kind, Status: corev1.ConditionTrue, Message: message})
	}
}

func (w *world) unresolved(message string) {
	w.condition(v1alpha1.SubscriptionResolutionFailed, message)
}

// unpack adds the Job for a package's bundle, in the global namespace.
func (w *world) unpack(pkg string) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: named("unpack-" + pkg)}
	job.Namespace, job.Labels = "olm", map[string]string{olm.UnpackLabel: "hash"}
	job.Spec.Template.Spec.InitContainers = []corev1.Container{{Name: "pull", Image: "example.com/" + pkg + "-bundle"}}
	w.UnpackJobs = append(w.UnpackJobs, job)
	return job
}

func (w *world) stickUnpack(pkg string) {
	job := w.unpack(pkg)
	pod := &corev1.Pod{ObjectMeta: job.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.OwnerReferences = []metav1.OwnerReference{{Name: job.Name, UID: job.UID, Controller: new(true)}}
	w.UnpackPods = append(w.UnpackPods, stuck(pod, "ImagePullBackOff"))
}

func (w *world) terminate(kind corev1.NamespaceConditionType, message string) {
	w.TerminatingNamespaces = []*corev1.Namespace{{
		ObjectMeta: metav1.ObjectMeta{Name: "team", DeletionTimestamp: &yesterday},
		Status:     corev1.NamespaceStatus{Conditions: []corev1.NamespaceCondition{{Type: kind, Status: corev1.ConditionTrue, Message: message}}},
	}}
}

func (w *world) catalogPod(created metav1.Time) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "olm", Name: "hub-1", CreationTimestamp: created, Labels: map[string]string{olm.CatalogPodLabel: "hub"}}}
	w.CatalogPods = append(w.CatalogPods, pod)
	return pod
}

var readyCondition = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}

func podOf(deployment *appsv1.Deployment) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: named(deployment.Name + "-abc-1"), Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: readyCondition}}
	pod.Namespace, pod.Labels = deployment.Namespace, map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: "abc"}
	pod.OwnerReferences = []metav1.OwnerReference{{Name: deployment.Name + "-abc", Controller: new(true)}}
	return pod
}

func stuck(pod *corev1.Pod, reason string) *corev1.Pod {
	pod.Status.Conditions = nil
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}}}
	return pod
}

// examine goes through a file, so that every table also proves that a saved snapshot keeps what the rules read.
func (w *world) examine(packages ...string) Diagnosis {
	GinkgoHelper()
	s := *w.Snapshot
	s.Subscriptions, s.InstallPlans, s.CSVs = mapped(s.Subscriptions, trimSubscription), mapped(s.InstallPlans, trimPlan), mapped(s.CSVs, trimCSV)
	s.Groups, s.OtherGroups, s.Conditions = mapped(s.Groups, trimGroup), mapped(s.OtherGroups, trimGroup), mapped(s.Conditions, trimCondition)
	s.Deployments, s.UnpackJobs = mapped(s.Deployments, trimDeployment), mapped(s.UnpackJobs, trimJob)
	s.Pods, s.UnpackPods, s.CatalogPods = mapped(s.Pods, trimPod), mapped(s.UnpackPods, trimPod), mapped(s.CatalogPods, trimPod)
	text, err := Encode(&s)
	Expect(err).NotTo(HaveOccurred())
	read, err := Decode(text)
	Expect(err).NotTo(HaveOccurred())
	return Examine(read, packages...)
}

// headlines returns "severity code" for each root finding.
func headlines(report Diagnosis) []string {
	return mapped(report.Findings, func(f Finding) string { return fmt.Sprintf("%s %s", f.Severity, f.Code) })
}
