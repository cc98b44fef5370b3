package olm

import (
	"maps"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Namespace holds OLM's objects in one namespace, which is the unit that OLM resolves.
type Namespace struct {
	Name          string                   `json:"name"`
	Subscriptions []*v1alpha1.Subscription `json:"subscriptions,omitempty"`
	InstallPlans  []*v1alpha1.InstallPlan  `json:"installPlans,omitempty"`
	// CSVs leaves out the copies that OLM puts into watched namespaces.
	CSVs   []*v1alpha1.ClusterServiceVersion `json:"csvs,omitempty"`
	Groups []*operatorsv1.OperatorGroup      `json:"operatorGroups,omitempty"`
}

// Operator is all that one package has in a namespace. It may be half
// installed, so either list can be empty.
type Operator struct {
	Package       string
	Namespace     string
	Subscriptions []*v1alpha1.Subscription
	// CSVs has the newest first. There are several during an upgrade.
	CSVs []*v1alpha1.ClusterServiceVersion
}

// Operators returns the namespace's operators, ordered by package.
func (n Namespace) Operators() []Operator {
	byPackage := map[string]Operator{}
	for _, subscription := range n.Subscriptions {
		if subscription.Spec != nil {
			operator := byPackage[subscription.Spec.Package]
			operator.Subscriptions = append(operator.Subscriptions, subscription)
			byPackage[subscription.Spec.Package] = operator
		}
	}
	for _, csv := range n.CSVs {
		name := n.PackageOf(csv)
		operator := byPackage[name]
		operator.CSVs = append(operator.CSVs, csv)
		byPackage[name] = operator
	}
	var operators []Operator
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		operator := byPackage[name]
		operator.Package, operator.Namespace = name, n.Name
		sortNewestFirst(operator.CSVs)
		operators = append(operators, operator)
	}
	return operators
}

// Operator returns what the package has in the namespace, which may be nothing.
func (n Namespace) Operator(name string) Operator {
	for _, operator := range n.Operators() {
		if operator.Package == name {
			return operator
		}
	}
	return Operator{Package: name, Namespace: n.Name}
}

// SubscriptionsWith returns the Subscriptions that have an approval policy now.
// A single Manual one makes every plan of the namespace wait.
func (n Namespace) SubscriptionsWith(policy v1alpha1.Approval) []*v1alpha1.Subscription {
	return slices.DeleteFunc(slices.Clone(n.Subscriptions), func(s *v1alpha1.Subscription) bool {
		return s.Spec == nil || s.GetInstallPlanApproval() != policy
	})
}

// PackageOf returns the package that a CSV belongs to. A CSV that was applied
// by hand has none, and stands for itself under its own name.
func (n Namespace) PackageOf(csv *v1alpha1.ClusterServiceVersion) string {
	if name := TraitsOf(csv).Package; name != "" {
		return name
	}
	for _, subscription := range n.Subscriptions {
		if subscription.Spec != nil && (subscription.Status.InstalledCSV == csv.Name || subscription.Status.CurrentCSV == csv.Name) {
			return subscription.Spec.Package
		}
	}
	for _, label := range slices.Sorted(maps.Keys(csv.Labels)) {
		if operator, ok := strings.CutPrefix(label, ComponentLabelPrefix); ok {
			if name, ok := strings.CutSuffix(operator, "."+n.Name); ok {
				return name
			}
		}
	}
	return csv.Name
}

// ScopeOf returns the namespaces that an operator watches, even when it has lost its group.
func (n Namespace) ScopeOf(operator Operator) Scope {
	switch {
	case len(n.Groups) > 0:
		// OLM installs nothing beside several groups, so the oldest is the operator's.
		// Its CSV is no guide then: each group overwrites the targets there.
		return ScopeOf(slices.MinFunc(n.Groups, func(a, b *operatorsv1.OperatorGroup) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		}))
	case operator.CSV() != nil:
		return ScopeOfCSV(operator.CSV())
	default:
		return NewScope(n.Name, n.Name)
	}
}

// sortNewestFirst orders by spec.replaces, since an upgrade may go down in semver.
func sortNewestFirst(csvs []*v1alpha1.ClusterServiceVersion) {
	replacedBy := map[string]string{}
	for _, csv := range csvs {
		replacedBy[csv.Spec.Replaces] = csv.Name
	}
	successors := func(name string) (count int) {
		for ; replacedBy[name] != "" && count < len(csvs); count++ {
			name = replacedBy[name]
		}
		return count
	}
	slices.SortStableFunc(csvs, func(a, b *v1alpha1.ClusterServiceVersion) int { return successors(a.Name) - successors(b.Name) })
}

// Exists reports whether the operator has a Subscription or a CSV.
func (o Operator) Exists() bool { return len(o.Subscriptions)+len(o.CSVs) > 0 }

// Subscription returns the operator's Subscription, or nil.
func (o Operator) Subscription() *v1alpha1.Subscription {
	if len(o.Subscriptions) == 0 {
		return nil
	}
	return o.Subscriptions[0]
}

// CSV returns the operator's newest CSV, or nil.
func (o Operator) CSV() *v1alpha1.ClusterServiceVersion {
	if len(o.CSVs) == 0 {
		return nil
	}
	return o.CSVs[0]
}

// HasCSV reports whether a CSV of that name is among the operator's.
func (o Operator) HasCSV(name string) bool {
	return slices.ContainsFunc(o.CSVs, func(csv *v1alpha1.ClusterServiceVersion) bool { return csv.Name == name })
}

// Running reports whether the newest CSV has succeeded and its predecessors are gone.
func (o Operator) Running() bool {
	return len(o.CSVs) == 1 && o.CSV().Status.Phase == v1alpha1.CSVPhaseSucceeded && o.CSV().DeletionTimestamp == nil
}

// Traits returns the traits of the newest CSV, which must exist.
func (o Operator) Traits() Traits {
	traits := TraitsOf(o.CSV())
	traits.Package = o.Package
	return traits
}

// CatalogOf returns the CatalogSource that a Subscription follows.
func CatalogOf(subscription *v1alpha1.Subscription) types.NamespacedName {
	return types.NamespacedName{Namespace: subscription.Spec.CatalogSourceNamespace, Name: subscription.Spec.CatalogSource}
}

// Split sorts objects that were read across the cluster into their namespaces, ordered by name.
func (n Namespace) Split() []Namespace {
	byName := map[string]*Namespace{}
	in := func(name string) *Namespace {
		if byName[name] == nil {
			byName[name] = &Namespace{Name: name}
		}
		return byName[name]
	}
	for _, object := range n.Subscriptions {
		in(object.Namespace).Subscriptions = append(in(object.Namespace).Subscriptions, object)
	}
	for _, object := range n.InstallPlans {
		in(object.Namespace).InstallPlans = append(in(object.Namespace).InstallPlans, object)
	}
	for _, object := range n.CSVs {
		in(object.Namespace).CSVs = append(in(object.Namespace).CSVs, object)
	}
	for _, object := range n.Groups {
		in(object.Namespace).Groups = append(in(object.Namespace).Groups, object)
	}
	var namespaces []Namespace
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		namespaces = append(namespaces, *byName[name])
	}
	return namespaces
}

// Installation is a bundle that OLM v0 has installed, and what its Subscription follows.
type Installation struct {
	Entry            graph.Entry
	Catalog, Channel string
}
