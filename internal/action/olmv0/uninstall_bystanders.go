package olmv0

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

// installed is an operator with the namespaces that it watches.
type installed struct {
	olm.Operator
	scope olm.Scope
	// twin is set for another installation of a package that is leaving.
	twin bool
}

func (i installed) String() string { return fmt.Sprintf("%s in namespace %s", i.Package, i.Namespace) }

// owns also holds for an installation that has yet to get its CSV, or has lost it.
func (i installed) owns(crd operand.Type) bool {
	if i.CSV() == nil {
		return i.twin || (crd.CRD != nil && metav1.HasLabel(crd.CRD.ObjectMeta, olm.ComponentLabel(i.Package, i.Namespace)))
	}
	return slices.ContainsFunc(i.CSVs, func(csv *v1alpha1.ClusterServiceVersion) bool { return csv.OwnsCRD(crd.Name) })
}

// neededAPIs returns every API that the operator expects someone else to provide.
func (i installed) neededAPIs() []olm.API {
	var apis []olm.API
	for _, csv := range i.CSVs {
		apis = append(apis, check.NeededAPIsOf(csv)...)
	}
	return apis
}

// bystanders are the operators, anywhere in the cluster, that a removal must not harm.
type bystanders struct {
	operators []installed
	// complete is unset when the user may see only one namespace.
	complete bool
}

// dependentsOf says who needs the operator, and for what.
func (b bystanders) dependentsOf(leaving installed) []string {
	if leaving.CSV() == nil {
		return nil
	}
	var dependents []string
	for _, other := range b.operators {
		// OLM meets requirements within a namespace. Across namespaces, APIs are what is shared.
		var requirements []olm.Requirement
		if other.Namespace == leaving.Namespace && other.CSV() != nil {
			requirements = other.Traits().Requires
		}
		for _, api := range other.neededAPIs() {
			requirements = append(requirements, olm.Requirement{API: &api})
		}
		for _, requirement := range requirements {
			serves := func(provider installed) bool {
				return provider.CSV() != nil && provider.scope.Overlaps(other.scope) && requirement.Decidable() && requirement.MetBy(provider.Traits())
			}
			if serves(leaving) && !slices.ContainsFunc(b.operators, serves) {
				dependents = append(dependents, fmt.Sprintf("%s requires %s", other, requirement))
				break
			}
		}
	}
	return dependents
}

// ownerOf says who else owns a CRD, or returns "".
func (b bystanders) ownerOf(crd operand.Type) string {
	for _, other := range b.operators {
		if other.owns(crd) {
			return other.String()
		}
	}
	if extension := extensionOwning(crd); extension != "" {
		return "the OLM v1 extension " + extension
	}
	return ""
}

// extensionOwning returns "" for a CRD that was kept when its extension went: that has the label, but no owner.
func extensionOwning(crd operand.Type) string {
	if crd.CRD == nil || len(crd.CRD.OwnerReferences) == 0 {
		return ""
	}
	return crd.CRD.Labels[olm.ExtensionNameLabel]
}

// claimOnCRD says why another installation keeps a CRD alive, or returns "".
func (b bystanders) claimOnCRD(crd operand.Type) string {
	if owner := b.ownerOf(crd); owner != "" {
		return owner + " also owns it"
	}
	for _, other := range b.operators {
		if olm.HasKind(other.neededAPIs(), crd.Kind.GroupKind()) {
			return other.String() + " requires it"
		}
	}
	if !b.complete {
		return "you may not see whether other installations use it"
	}
	return ""
}

// claimOnObject says why an object in the operator's scope may be someone else's, or returns "".
func (b bystanders) claimOnObject(crd operand.Type, namespace string) string {
	for _, other := range b.operators {
		if other.owns(crd) && other.scope.Watches(namespace) {
			return other.String() + " also manages it"
		}
	}
	if extensionOwning(crd) != "" {
		return b.ownerOf(crd) + " also manages it"
	}
	if !b.complete && namespace == "" {
		return "you may not see whether other installations manage it"
	}
	return ""
}
