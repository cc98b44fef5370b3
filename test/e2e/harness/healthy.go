package harness

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// StagesFaults labels specs that break something on purpose while their operators keep running.
const StagesFaults = "stages-faults"

// ExpectNoFalseAlarm holds debug to the state that a passing spec has ended in,
// in each namespace that OLM's own status calls healthy.
func ExpectNoFalseAlarm(ctx context.Context) {
	// An existing cluster has other specs' and other people's operators.
	if report := CurrentSpecReport(); suite.cluster == nil || report.Failed() || slices.Contains(report.Labels(), StagesFaults) {
		return
	}
	if !served(subscriptionKind) {
		return
	}
	everywhere := &Scenario{Home: GinkgoT().TempDir(), Ctx: ctx, Client: suite.client, Config: suite.config}
	namespaces := sets.New[string]()
	for _, subscription := range everywhere.Subscriptions() {
		namespaces.Insert(subscription.Namespace)
	}
	for _, namespace := range sets.List(namespaces) {
		Eventually(func(g Gomega) {
			if s := everywhere.In(namespace); s.looksHealthy() {
				g.Expect(s.Run("debug")).To(Pass(), "a false alarm; if the spec stages a fault, give it Label(StagesFaults)")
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
