package diagnose

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// A v1World is a snapshot of OLM v1 in the making. It starts with extension app running, from catalog hub.
type v1World struct {
	*Snapshot
	extension  *ocv1.ClusterExtension
	catalog    *ocv1.ClusterCatalog
	deployment *appsv1.Deployment
	pod        *corev1.Pod
}

func newV1World() *v1World {
	w := &v1World{Snapshot: &Snapshot{Taken: noon, V1: &V1{}, Unread: map[Input]string{}}}
	w.OLM.Deployments = mapped([]string{operatorController, catalogd}, func(name string) *appsv1.Deployment {
		return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "olmv1-system", Name: name}, Status: appsv1.DeploymentStatus{AvailableReplicas: 1}}
	})
	w.addCatalog("hub")
	w.install("app")
	return w
}

// addCatalog makes a serving catalog the world's.
func (w *v1World) addCatalog(name string) {
	w.catalog = &ocv1.ClusterCatalog{
		ObjectMeta: metav1.ObjectMeta{Name: name, Generation: 1, CreationTimestamp: yesterday, Labels: map[string]string{ocv1.MetadataNameLabel: name}},
		Status: ocv1.ClusterCatalogStatus{ResolvedSource: &ocv1.ResolvedCatalogSource{}, URLs: &ocv1.ClusterCatalogURLs{}, Conditions: []metav1.Condition{
			{Type: ocv1.TypeProgressing, Status: metav1.ConditionTrue, Reason: ocv1.ReasonSucceeded, ObservedGeneration: 1},
			{Type: ocv1.TypeServing, Status: metav1.ConditionTrue, Reason: ocv1.ReasonAvailable, ObservedGeneration: 1, LastTransitionTime: yesterday},
		}},
	}
	w.V1.Catalogs = append(w.V1.Catalogs, w.catalog)
}

// install makes a running extension the world's.
func (w *v1World) install(name string) {
	w.extension = &ocv1.ClusterExtension{ObjectMeta: metav1.ObjectMeta{Name: name, Generation: 1, CreationTimestamp: yesterday}}
	w.extension.Spec.Namespace, w.extension.Spec.Source.Catalog = "team", &ocv1.CatalogFilter{PackageName: name}
	w.extension.Status.Install = &ocv1.ClusterExtensionInstallStatus{Bundle: ocv1.BundleMetadata{Name: name + ".v1.0.0", Version: "1.0.0"}}
	w.report(ocv1.TypeInstalled, metav1.ConditionTrue, ocv1.ReasonSucceeded, "")
	w.progress(metav1.ConditionTrue, ocv1.ReasonSucceeded, "desired state reached")
	w.deployment = &appsv1.Deployment{ObjectMeta: named("manager"), Status: appsv1.DeploymentStatus{AvailableReplicas: 1}}
	if len(w.Deployments) > 0 {
		w.deployment.Name = name + "-manager"
	}
	w.deployment.Labels = olm.OwnedBy(name)
	w.pod = podOf(w.deployment)
	w.V1.Extensions, w.Deployments, w.Pods = append(w.V1.Extensions, w.extension), append(w.Deployments, w.deployment), append(w.Pods, w.pod)
}

func (w *v1World) report(kind string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&w.extension.Status.Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: message, ObservedGeneration: w.extension.Generation, LastTransitionTime: yesterday,
	})
}

func (w *v1World) progress(status metav1.ConditionStatus, reason, message string) {
	w.report(ocv1.TypeProgressing, status, reason, message)
}

// failCatalog has the first pull fail.
func (w *v1World) failCatalog(status metav1.ConditionStatus, message string) {
	w.catalog.Status = ocv1.ClusterCatalogStatus{Conditions: []metav1.Condition{
		{Type: ocv1.TypeProgressing, Status: status, Reason: ocv1.ReasonRetrying, Message: message, ObservedGeneration: 1},
	}}
}

// file returns the world as debug --save would write it.
func (w *v1World) file() []byte {
	s := *w.Snapshot
	s.V1 = &V1{Extensions: mapped(s.V1.Extensions, trimExtension), Catalogs: mapped(s.V1.Catalogs, trimClusterCatalog), MissingNamespaces: s.V1.MissingNamespaces}
	s.Deployments, s.Pods = mapped(s.Deployments, trimDeployment), mapped(s.Pods, trimPod)
	text, _ := Encode(&s) // A failure leaves nothing that Decode accepts.
	return text
}

func (w *v1World) examine() Diagnosis {
	GinkgoHelper()
	read, err := Decode(w.file())
	Expect(err).NotTo(HaveOccurred())
	return Examine(read)
}
