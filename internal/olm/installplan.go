package olm

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Change is one bundle that an InstallPlan installs.
type Change struct {
	Traits
	// Replaces is the CSV that was installed when the plan was made. On a
	// first install it is merely what the bundle declares.
	Replaces string
	Catalog  types.NamespacedName
	// Dependency is set when the plan also creates the bundle's Subscription.
	Dependency bool
	// Unpacked is the ConfigMap with the manifests. It is empty when the plan's steps hold them.
	Unpacked types.NamespacedName
}

// Changes reads what a plan would do from its steps, which are what OLM executes.
func Changes(plan *v1alpha1.InstallPlan) []Change {
	var changes []Change
	for _, step := range plan.Status.Plan {
		if step == nil || step.Resource.Kind != v1alpha1.ClusterServiceVersionKind {
			continue
		}
		change := changeOf(step.Resource)
		change.Dependency = slices.ContainsFunc(plan.Status.Plan, func(other *v1alpha1.Step) bool {
			return other != nil && other.Resolving == step.Resolving && other.Resource.Kind == v1alpha1.SubscriptionKind
		})
		changes = append(changes, change)
	}
	return changes
}

func changeOf(step v1alpha1.StepResource) Change {
	change := Change{
		Traits:  Traits{Name: step.Name},
		Catalog: types.NamespacedName{Namespace: step.CatalogSourceNamespace, Name: step.CatalogSource},
	}
	var unpacked struct{ Kind, Name, Namespace, Replaces, Properties string }
	var inline v1alpha1.ClusterServiceVersion
	if json.Unmarshal([]byte(step.Manifest), &unpacked) == nil && unpacked.Kind == "ConfigMap" {
		change.addAnnotation(unpacked.Properties)
		change.Replaces = unpacked.Replaces
		change.Unpacked = types.NamespacedName{Namespace: unpacked.Namespace, Name: unpacked.Name}
	} else if json.Unmarshal([]byte(step.Manifest), &inline) == nil {
		change.Traits, change.Replaces = TraitsOf(&inline), inline.Spec.Replaces
	}
	if change.Package == "" {
		change.Package = step.Name
	}
	return change
}

// ChangeTo returns what the plan does to a package.
func ChangeTo(plan *v1alpha1.InstallPlan, pkg string) (Change, bool) {
	for _, change := range Changes(plan) {
		if change.Package == pkg {
			return change, true
		}
	}
	return Change{}, false
}

// IsWaiting reports whether a plan waits for approval.
func IsWaiting(plan *v1alpha1.InstallPlan) bool {
	return !plan.Spec.Approved && plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval && plan.DeletionTimestamp == nil
}

// IsUnderWay reports whether a plan is approved and OLM has yet to finish it.
func IsUnderWay(plan *v1alpha1.InstallPlan) bool {
	return plan.Spec.Approved && plan.Status.Phase != v1alpha1.InstallPlanPhaseComplete && plan.Status.Phase != v1alpha1.InstallPlanPhaseFailed
}

// Refers reports whether the Subscription's status points at the plan.
func Refers(subscription *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) bool {
	return subscription.Status.InstallPlanRef != nil && subscription.Status.InstallPlanRef.Name == plan.Name
}

// ApprovedPlan returns the newest approved plan that installs a CSV for this
// Subscription, or nil. Plans of an earlier installation can linger, because
// the neighbours own them too.
func (n Namespace) ApprovedPlan(subscription *v1alpha1.Subscription, csv string) *v1alpha1.InstallPlan {
	var newest *v1alpha1.InstallPlan
	for _, plan := range n.InstallPlans {
		owned := slices.ContainsFunc(plan.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == subscription.UID })
		if plan.Spec.Approved && slices.Contains(plan.Spec.ClusterServiceVersionNames, csv) && (owned || Refers(subscription, plan)) &&
			(newest == nil || plan.Spec.Generation > newest.Spec.Generation) {
			newest = plan
		}
	}
	return newest
}

// Staleness says why a waiting plan no longer fits the namespace, or returns "".
// OLM carries out a stale plan all the same, and can take a running operator down with it.
func (n Namespace) Staleness(plan *v1alpha1.InstallPlan) string {
	for _, change := range Changes(plan) {
		if reason := n.Operator(change.Package).objectsTo(change); reason != "" {
			return reason
		}
	}
	return ""
}

func (o Operator) objectsTo(change Change) string {
	subscription, installed := o.Subscription(), ""
	if o.CSV() != nil {
		installed = o.CSV().Name
	}
	switch {
	case o.HasCSV(change.Name):
		return fmt.Sprintf("%s is already installed", change.Name)
	case installed != "" && installed != change.Replaces:
		return fmt.Sprintf("it lists %s, but %s has been installed since", change.Name, installed)
	case subscription == nil && change.Dependency:
		return ""
	case subscription == nil:
		return fmt.Sprintf("it lists %s, whose Subscription is gone", change.Name)
	case change.Dependency:
		return fmt.Sprintf("it subscribes to %s, which has a Subscription by now", change.Package)
	case CatalogOf(subscription) != change.Catalog:
		return fmt.Sprintf("it takes %s from catalog %s, which the Subscription has left", change.Name, change.Catalog)
	case !slices.Contains([]string{"", installed, change.Name}, subscription.Status.CurrentCSV):
		return fmt.Sprintf("it lists %s, but OLM has since chosen %s", change.Name, subscription.Status.CurrentCSV)
	default:
		return ""
	}
}

// BestWaitingPlan returns the first of FittingPlans, or nil.
func (n Namespace) BestWaitingPlan(pkg string) *v1alpha1.InstallPlan {
	if fitting := n.FittingPlans(pkg); len(fitting) > 0 {
		return fitting[0]
	}
	return nil
}

// FittingPlans returns the waiting plans for a package that are not stale:
// first the one that changes least, then the one that the Subscription refers
// to, then the newest.
func (n Namespace) FittingPlans(pkg string) []*v1alpha1.InstallPlan {
	subscription := n.Operator(pkg).Subscription()
	if subscription == nil {
		return nil
	}
	var fitting []*v1alpha1.InstallPlan
	for _, plan := range n.InstallPlans {
		if !IsWaiting(plan) {
			continue
		}
		// Until currentCSV names the bundle, OLM would take its CSV for an orphan.
		if change, lists := ChangeTo(plan, pkg); lists && change.Name == subscription.Status.CurrentCSV && n.Staleness(plan) == "" {
			fitting = append(fitting, plan)
		}
	}
	rank := func(plan *v1alpha1.InstallPlan) []int {
		unreferenced := 1
		if Refers(subscription, plan) {
			unreferenced = 0
		}
		return []int{len(Changes(plan)), unreferenced, -plan.Spec.Generation}
	}
	slices.SortFunc(fitting, func(a, b *v1alpha1.InstallPlan) int { return slices.Compare(rank(a), rank(b)) })
	return fitting
}
