package catalog

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
)

// Labels that the package server puts on each PackageManifest.
const (
	catalogLabel          = "catalog"
	catalogNamespaceLabel = "catalog-namespace"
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
		ref := refOfStub(stub)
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

// CountListed returns how many of a catalog's packages the package server lists right now.
func CountListed(ctx context.Context, c client.Reader, ref Ref) (int, error) {
	stubs, err := listStubs(ctx, c, client.InNamespace(ref.Namespace), client.MatchingLabels{catalogLabel: ref.Name, catalogNamespaceLabel: ref.Namespace})
	return len(stubs), err
}

// listStubs lists only the metadata of PackageManifests, which is a small part of their size.
func listStubs(ctx context.Context, c client.Reader, options ...client.ListOption) ([]metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(packagesv1.SchemeGroupVersion.WithKind("PackageManifestList"))
	err := c.List(ctx, &list, options...)
	return list.Items, err
}

func refOfStub(stub metav1.PartialObjectMetadata) Ref {
	return Ref{Namespace: stub.Labels[catalogNamespaceLabel], Name: stub.Labels[catalogLabel]}
}
