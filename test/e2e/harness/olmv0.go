package harness

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CreateOperatorGroup creates a group. Without targets it covers all namespaces.
func (s *Scenario) CreateOperatorGroup(name string, targets ...string) *operatorsv1.OperatorGroup {
	GinkgoHelper()
	group := &operatorsv1.OperatorGroup{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: targets},
	}
	s.Create(group)
	return group
}

// OperatorGroups lists the namespace's groups.
func (s *Scenario) OperatorGroups() []operatorsv1.OperatorGroup {
	GinkgoHelper()
	return listed(s, &operatorsv1.OperatorGroupList{}).Items
}

// SubscriptionOption changes a Subscription before it is created.
type SubscriptionOption func(*v1alpha1.Subscription)

// Manual makes each InstallPlan wait for approval.
func Manual() SubscriptionOption {
	return func(s *v1alpha1.Subscription) { s.Spec.InstallPlanApproval = v1alpha1.ApprovalManual }
}

// StartingCSV starts somewhere else than at the channel's head.
func StartingCSV(name string) SubscriptionOption {
	return func(s *v1alpha1.Subscription) { s.Spec.StartingCSV = name }
}

// OnChannel follows another channel than the default one.
func OnChannel(name string) SubscriptionOption {
	return func(s *v1alpha1.Subscription) { s.Spec.Channel = name }
}

// Named gives the Subscription another name than its package's.
func Named(name string) SubscriptionOption {
	return func(s *v1alpha1.Subscription) { s.Name = name }
}

// Subscribe creates an Automatic Subscription, and nothing else.
func (s *Scenario) Subscribe(catalog *Catalog, pkg string, options ...SubscriptionOption) *v1alpha1.Subscription {
	GinkgoHelper()
	subscription := &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Name: pkg},
		Spec: &v1alpha1.SubscriptionSpec{
			Package: pkg, CatalogSource: catalog.Name, CatalogSourceNamespace: catalog.Namespace,
			InstallPlanApproval: v1alpha1.ApprovalAutomatic,
		},
	}
	for _, option := range options {
		option(subscription)
	}
	s.Create(subscription)
	return subscription
}

// InstallPinned installs a CSV without the plugin, under a Manual Subscription.
// A namespace without an OperatorGroup gets one that targets only itself.
func (s *Scenario) InstallPinned(catalog *Catalog, pkg, csv string, options ...SubscriptionOption) {
	GinkgoHelper()
	if len(s.OperatorGroups()) == 0 {
		s.CreateOperatorGroup("own-namespace", s.Namespace)
	}
	s.Subscribe(catalog, pkg, append(options, Manual(), StartingCSV(csv))...)
	s.Approve(s.AwaitPendingPlan(csv))
	s.AwaitCSV(csv, v1alpha1.CSVPhaseSucceeded)
	s.AwaitSubscription(pkg, HaveField("Status.InstalledCSV", csv))
}

// Subscriptions lists the namespace's Subscriptions.
func (s *Scenario) Subscriptions() []v1alpha1.Subscription {
	GinkgoHelper()
	return listed(s, &v1alpha1.SubscriptionList{}).Items
}

// Subscription returns the Subscription to a package, whatever its name, or nil.
func (s *Scenario) Subscription(pkg string) *v1alpha1.Subscription {
	GinkgoHelper()
	return find(s.Subscriptions(), func(candidate v1alpha1.Subscription) bool { return candidate.Spec.Package == pkg })
}

// AwaitSubscription waits until the Subscription to a package exists and matches.
func (s *Scenario) AwaitSubscription(pkg string, matchers ...OmegaMatcher) (subscription *v1alpha1.Subscription) {
	GinkgoHelper()
	Eventually(func() *v1alpha1.Subscription {
		subscription = s.Subscription(pkg)
		return subscription
	}).Should(And(Not(BeNil()), And(matchers...)), "the Subscription to %s", pkg)
	return subscription
}

// CSV returns a ClusterServiceVersion, or nil.
func (s *Scenario) CSV(name string) *v1alpha1.ClusterServiceVersion {
	GinkgoHelper()
	if csv := (&v1alpha1.ClusterServiceVersion{}); s.Get(name, csv) {
		return csv
	}
	return nil
}

// CSVNames names the namespace's CSVs, without copies from other namespaces.
func (s *Scenario) CSVNames() (names []string) {
	GinkgoHelper()
	for _, csv := range listed(s, &v1alpha1.ClusterServiceVersionList{}).Items {
		if !csv.IsCopied() {
			names = append(names, csv.Name)
		}
	}
	return names
}

// CSVPhase is empty for a CSV that does not exist.
func (s *Scenario) CSVPhase(name string) v1alpha1.ClusterServiceVersionPhase {
	GinkgoHelper()
	if csv := s.CSV(name); csv != nil {
		return csv.Status.Phase
	}
	return v1alpha1.CSVPhaseNone
}

// AwaitCSV waits until a CSV is in a phase, such as "Succeeded".
func (s *Scenario) AwaitCSV(name string, phase v1alpha1.ClusterServiceVersionPhase) {
	GinkgoHelper()
	Eventually(s.CSVPhase).WithArguments(name).Should(Equal(phase), "the phase of %s", name)
}

// InstallPlans lists the namespace's plans.
func (s *Scenario) InstallPlans() []v1alpha1.InstallPlan {
	GinkgoHelper()
	return listed(s, &v1alpha1.InstallPlanList{}).Items
}

// AwaitPendingPlan waits for a plan that lists a CSV and awaits approval.
func (s *Scenario) AwaitPendingPlan(csv string) (plan *v1alpha1.InstallPlan) {
	GinkgoHelper()
	Eventually(func() *v1alpha1.InstallPlan {
		plan = find(s.InstallPlans(), func(p v1alpha1.InstallPlan) bool {
			return !p.Spec.Approved && p.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval &&
				slices.Contains(p.Spec.ClusterServiceVersionNames, csv)
		})
		return plan
	}).ShouldNot(BeNil(), "a plan for %s that awaits approval", csv)
	return plan
}

// Approve approves a plan.
func (s *Scenario) Approve(plan *v1alpha1.InstallPlan) {
	GinkgoHelper()
	s.Update(plan, func() { plan.Spec.Approved = true })
}
