package olmv1

import (
	"context"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

func (i *inspector) checkCRDs(ctx context.Context, found *inspection, extension *ocv1.ClusterExtension) error {
	for _, name := range found.crdNames() {
		live, err := kube.Get[apiextensionsv1.CustomResourceDefinition](ctx, i.cluster, "", name)
		if err != nil {
			return fmt.Errorf("read CRD %s: %w", name, err)
		}
		if live != nil {
			found.crds = append(found.crds, live)
			found.findings = append(found.findings, check.CRDOwner(live, extension.Name, namesOf(i.extensions))...)
		}
	}
	return nil
}

// storedVersions holds only for the next release: later hops meet CRDs that earlier ones have changed.
func (found *inspection) storedVersions() (findings []check.Finding) {
	for _, live := range found.crds {
		for _, next := range found.shippedCRDs() {
			if next.Name == live.Name {
				findings = append(findings, check.StoredVersions(live, next)...)
			}
		}
	}
	return findings
}

func (found *inspection) shippedCRDs() []*apiextensionsv1.CustomResourceDefinition {
	if found.manifests == nil {
		return nil
	}
	return found.manifests.CRDs
}

// crdNames are the CRDs that the release ships or, without its manifests, claims to own.
func (found *inspection) crdNames() (names []string) {
	for _, crd := range found.shippedCRDs() {
		names = append(names, crd.Name)
	}
	if found.csv != nil {
		for _, owned := range operand.Described(found.csv) {
			names = append(names, owned.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// keeps reports whether the release still has a CRD, as far as is known.
func (found *inspection) keeps(crd operand.Type) bool {
	return slices.Contains(found.crdNames(), crd.Name) || (found.manifests == nil && olm.HasKind(found.offer.Bundles[found.Name].Provides, crd.Kind.GroupKind()))
}

// drops returns the CRDs that would go. Helm spares those that it does not own.
func (found *inspection) drops(crds []operand.Type) []operand.Type {
	return slices.DeleteFunc(slices.Clone(crds), func(t operand.Type) bool { return found.keeps(t) || isUnowned(t) })
}
