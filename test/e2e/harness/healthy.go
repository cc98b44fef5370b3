package harness

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// StagesFaults labels specs that break something on purpose while their operators keep running.
const StagesFaults = "stages-faults"

const falseAlarm = "a false alarm; if the spec stages a fault, give it Label(StagesFaults)"

// ExpectNoFalseAlarm holds debug to the state that a passing spec has ended in,
// wherever OLM's own status calls that healthy.
func ExpectNoFalseAlarm(ctx context.Context) {
	// An existing cluster has other specs' and other people's operators.
	if report := CurrentSpecReport(); suite.cluster == nil || report.Failed() || slices.Contains(report.Labels(), StagesFaults) {
		return
	}
	everywhere := &Scenario{Home: GinkgoT().TempDir(), Ctx: ctx, Client: suite.client, Config: suite.config}
	if suite.v1 != nil && served(extensionKind) {
		Eventually(func(g Gomega) {
			if everywhere.v1LooksHealthy() {
				g.Expect(everywhere.Run("olmv1", "debug")).To(Pass(), falseAlarm)
			}
		}).WithTimeout(time.Minute).WithPolling(2 * time.Second).Should(Succeed())
	}
	if !served(subscriptionKind) {
		return
	}
	namespaces := sets.New[string]()
	for _, subscription := range everywhere.Subscriptions() {
		namespaces.Insert(subscription.Namespace)
	}
	for _, namespace := range sets.List(namespaces) {
		Eventually(func(g Gomega) {
			if s := everywhere.In(namespace); s.looksHealthy() {
				g.Expect(s.Run("debug")).To(Pass(), falseAlarm)
			}
		}).WithTimeout(time.Minute).WithPolling(2 * time.Second).Should(Succeed())
	}
}

// looksHealthy shares no code with the plugin: OLM runs, one group, catalogs that
// are ready, and Subscriptions that are resolved and whose CSVs have succeeded.
func (s *Scenario) looksHealthy() bool {
	subscriptions := s.Subscriptions()
	unwell := func(subscription v1alpha1.Subscription) bool {
		status := subscription.Status
		if status.InstalledCSV == "" || s.CSVPhase(status.InstalledCSV) != v1alpha1.CSVPhaseSucceeded {
			return true
		}
		return slices.ContainsFunc(status.Conditions, func(c v1alpha1.SubscriptionCondition) bool {
			harmless := []v1alpha1.SubscriptionConditionType{v1alpha1.SubscriptionInstallPlanPending, v1alpha1.SubscriptionInstallPlanMissing}
			lingering := c.Type == v1alpha1.SubscriptionBundleUnpacking && c.Message == ""
			echo := strings.Contains(c.Message, "is not referenced by a subscription") && !strings.Contains(c.Message, "clusterserviceversion "+status.InstalledCSV+" ")
			return c.Status == corev1.ConditionTrue && !slices.Contains(harmless, c.Type) && !lingering && !echo && !strings.HasSuffix(string(c.Type), "Deprecated")
		})
	}
	down := func(source v1alpha1.CatalogSource) bool {
		return source.Status.GRPCConnectionState == nil || source.Status.GRPCConnectionState.LastObservedState != "READY"
	}
	catalogs := slices.Concat(listed(s, &v1alpha1.CatalogSourceList{}).Items, listed(s.Global(), &v1alpha1.CatalogSourceList{}).Items)
	paused := slices.ContainsFunc(listed(s.Global(), &appsv1.DeploymentList{}).Items, func(d appsv1.Deployment) bool { return d.Status.AvailableReplicas == 0 })
	return !paused && len(s.OperatorGroups()) == 1 && !slices.ContainsFunc(subscriptions, unwell) && !slices.ContainsFunc(catalogs, down)
}

// v1LooksHealthy is looksHealthy for OLM v1: there are extensions, they and the
// catalogs have succeeded, and their Deployments and OLM's own are fully available.
func (s *Scenario) v1LooksHealthy() bool {
	unsettled := func(object metav1.Object, conditions []metav1.Condition) bool {
		progressing := meta.FindStatusCondition(conditions, ocv1.TypeProgressing)
		return progressing == nil || progressing.Reason != ocv1.ReasonSucceeded || progressing.ObservedGeneration != object.GetGeneration() || object.GetDeletionTimestamp() != nil
	}
	extensions := listed(s, &ocv1.ClusterExtensionList{}).Items
	return len(extensions) > 0 &&
		!slices.ContainsFunc(extensions, func(e ocv1.ClusterExtension) bool { return unsettled(&e, e.Status.Conditions) }) &&
		!slices.ContainsFunc(listed(s, &ocv1.ClusterCatalogList{}).Items, func(c ocv1.ClusterCatalog) bool { return unsettled(&c, c.Status.Conditions) }) &&
		!slices.ContainsFunc(listed(s, &appsv1.DeploymentList{}).Items, func(d appsv1.Deployment) bool {
			return d.Status.AvailableReplicas == 0 || d.Status.UnavailableReplicas > 0
		})
}
