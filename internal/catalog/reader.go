package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	packagesv1 "github.com/operator-framework/operator-lifecycle-manager/pkg/package-server/apis/operators/v1"
	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// streamAttempts allows for a port-forward that is cut in mid-stream.
const streamAttempts = 3

// A Reader reads a cluster's catalogs, each at most once. It is not safe for concurrent use.
type Reader struct {
	cluster     *kube.Cluster
	opened      map[Ref]*Catalog
	manifests   map[manifestQuery][]*packagesv1.PackageManifest
	connections []io.Closer
}

// manifestQuery selects what a namespace sees of one package, or of all.
type manifestQuery struct{ namespace, pkg string }

// NewReader returns a Reader, which must be closed.
func NewReader(cluster *kube.Cluster) *Reader {
	return &Reader{cluster: cluster, opened: map[Ref]*Catalog{}, manifests: map[manifestQuery][]*packagesv1.PackageManifest{}}
}

// Close ends the port-forwards. The catalogs' CSVs cannot be read afterwards.
func (r *Reader) Close() {
	for _, connection := range r.connections {
		_ = connection.Close()
	}
}

// Open reads a catalog through its gRPC API. Where that is out of reach, it
// returns the uncharted catalog that the namespace's PackageManifests describe.
func (r *Reader) Open(ctx context.Context, ref Ref, namespace string) (*Catalog, error) {
	if catalog, ok := r.opened[ref]; ok {
		return catalog, nil
	}
	catalog, err := r.openRegistry(ctx, ref)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		manifests, listErr := r.listManifests(ctx, manifestQuery{namespace: namespace})
		catalog = fromManifests(ref, manifests, fmt.Sprintf("catalog %s cannot be read directly: %v", ref, err))
		if len(catalog.Packages) == 0 {
			return nil, advice.Errorf("cannot read catalog %s: %w", ref, errors.Join(err, listErr)).
				Try("See whether it exists and its pod runs.", advice.Kubectl("get", "catalogsources,pods", "-n", ref.Namespace))
		}
	}
	r.opened[ref] = catalog
	return catalog, nil
}

func (r *Reader) openRegistry(ctx context.Context, ref Ref) (*Catalog, error) {
	// Reading the CatalogSource is a courtesy: whoever may not can still try its pod.
	source, err := kube.Get[v1alpha1.CatalogSource](ctx, r.cluster, ref.Namespace, ref.Name)
	switch {
	case err == nil && source == nil:
		return nil, errors.New("there is no such CatalogSource")
	case err == nil && source.Spec.Address != "":
		return nil, fmt.Errorf("only the cluster can reach its address, %s", source.Spec.Address)
	}
	connection, err := dialRegistry(ctx, r.cluster, ref)
	if err != nil {
		return nil, err
	}
	r.connections = append(r.connections, connection)
	served := registry{client: api.NewRegistryClient(connection)}
	for attempt := 1; ; attempt++ {
		packages, err := served.packages(ctx)
		if err == nil {
			return &Catalog{Ref: ref, Packages: packages, csvs: served}, nil
		}
		if status.Code(err) != codes.Unavailable || attempt == streamAttempts {
			return nil, err
		}
	}
}

func (r *Reader) listManifests(ctx context.Context, query manifestQuery) ([]*packagesv1.PackageManifest, error) {
	if manifests, ok := r.manifests[query]; ok {
		return manifests, nil
	}
	// Never a GET: it returns an arbitrary one of the catalogs that offer the package.
	options := []client.ListOption{client.InNamespace(query.namespace)}
	if query.pkg != "" {
		options = append(options, client.MatchingFields{"metadata.name": query.pkg})
	}
	manifests, err := kube.List[packagesv1.PackageManifest](ctx, r.cluster, options...)
	if err != nil {
		return nil, fmt.Errorf("list PackageManifests: %w", err)
	}
	r.manifests[query] = manifests
	return manifests, nil
}
