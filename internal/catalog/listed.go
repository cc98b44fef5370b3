package catalog

import (
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Listed returns what the package server lists for a namespace, or for all if it is empty.
// It answers in one request, but its catalogs are uncharted, and a query
// without a package gets only the packages' names.
func Listed(cluster *kube.Cluster, namespace string) Library {
	return listed{cluster: cluster, namespace: namespace}
}

type listed struct {
	cluster   *kube.Cluster
	namespace string
}

const onlyListed = "only the package server was asked"

func (l listed) Read(ctx context.Context, query Query) ([]*Catalog, error) {
	read := l.manifests
	if query.Package == "" {
		read = l.names
	}
	byRef, err := read(ctx, query)
	var catalogs []*Catalog
	for ref, each := range byRef {
		if IsNamed(ref, query.Catalog) {
			catalogs = append(catalogs, each)
		}
	}
	slices.SortFunc(catalogs, func(a, b *Catalog) int { return strings.Compare(a.String(), b.String()) })
	return catalogs, err
}

func (l listed) names(ctx context.Context, _ Query) (map[Ref]*Catalog, error) {
	stubs, err := listStubs(ctx, l.cluster, client.InNamespace(l.namespace))
	byRef := map[Ref]*Catalog{}
	for _, stub := range stubs {
		ref := Ref{Namespace: stub.Labels[catalogNamespaceLabel], Name: stub.Labels[catalogLabel]}
		if byRef[ref] == nil {
			byRef[ref] = fromManifests(ref, nil, onlyListed)
		}
		byRef[ref].Packages[stub.Name] = newPackage(stub.Name)
	}
	return byRef, err
}

func (l listed) manifests(ctx context.Context, query Query) (map[Ref]*Catalog, error) {
	manifests, err := NewReader(l.cluster).listManifests(ctx, manifestQuery{namespace: l.namespace, pkg: query.Package})
	byRef := map[Ref]*Catalog{}
	for _, manifest := range manifests {
		byRef[refOf(manifest)] = fromManifests(refOf(manifest), manifests, onlyListed)
	}
	return byRef, err
}
