package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
)

// streamAttempts allows for a port-forward that is cut in mid-stream.
const streamAttempts = 3

// A Reader reads a cluster's catalogs, each at most once. The catalogs that it
// returns are not safe for concurrent use.
type Reader struct {
	cluster   *kube.Cluster
	sites     memo[string, *site]
	catalogs  memo[reading, *Catalog]
	manifests memo[manifestQuery, []*packagesv1.PackageManifest]

	mutex   sync.Mutex
	servers map[string]*server
}

// reading is one catalog at one level of detail. It may hold only the package that was wanted.
type reading struct {
	ref    Ref
	detail Detail
	pkg    string
}

// manifestQuery selects what a namespace sees of one package, or of all.
type manifestQuery struct{ namespace, pkg string }

// NewReader returns a Reader, which must be closed.
func NewReader(cluster *kube.Cluster) *Reader {
	return &Reader{cluster: cluster, servers: map[string]*server{}}
}

// Close ends the port-forwards. The catalogs' CSVs cannot be read afterwards.
func (r *Reader) Close() {
	for _, each := range r.servers {
		each.close()
	}
}

// Open reads a catalog through its gRPC API. Where that is out of reach, it
// returns the uncharted catalog that the namespace's PackageManifests describe.
func (r *Reader) Open(ctx context.Context, ref Ref, namespace string) (*Catalog, error) {
	return r.open(ctx, reading{ref: ref, detail: Graphs}, namespace)
}

// Outline is Open for when the packages' channels and heads are enough.
func (r *Reader) Outline(ctx context.Context, ref Ref, namespace string) (*Catalog, error) {
	return r.open(ctx, reading{ref: ref, detail: Outlines}, namespace)
}

func (r *Reader) open(ctx context.Context, wanted reading, namespace string) (*Catalog, error) {
	return r.catalogs.get(wanted, func() (*Catalog, error) {
		catalog, err := r.openServer(ctx, wanted)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			catalog, err = r.openManifests(ctx, wanted, namespace, err)
		}
		if err != nil {
			return nil, err
		}
		if source := r.site(ctx, wanted.ref.Namespace).source(wanted.ref); source != nil {
			catalog.Origin = originOf(source)
		}
		return catalog, nil
	})
}

func (r *Reader) openServer(ctx context.Context, wanted reading) (*Catalog, error) {
	at := r.site(ctx, wanted.ref.Namespace)
	for attempt := 1; ; attempt++ {
		served, err := r.serverAt(at, wanted.ref)
		if err != nil {
			return nil, err
		}
		packages, err := served.packages(ctx, wanted)
		if err == nil {
			return &Catalog{Ref: wanted.ref, Packages: packages, csvs: served}, nil
		}
		if status.Code(err) != codes.Unavailable || attempt == streamAttempts {
			return nil, err
		}
		// Another pod may have taken over.
		at = survey(ctx, r.cluster, wanted.ref.Namespace)
	}
}

func (r *Reader) openManifests(ctx context.Context, wanted reading, namespace string, why error) (*Catalog, error) {
	manifests, err := r.listManifests(ctx, manifestQuery{namespace: namespace, pkg: wanted.pkg})
	catalog := fromManifests(wanted.ref, manifests, fmt.Sprintf("catalog %s cannot be read directly: %v", wanted.ref, why))
	// A catalog that is down says nothing about the one package that was asked for.
	down := r.site(ctx, wanted.ref.Namespace).isDown(wanted.ref)
	if len(catalog.Packages) == 0 && (wanted.pkg == "" || err != nil || down) {
		return nil, advice.Errorf("cannot read catalog %s: %w", wanted.ref, errors.Join(why, err)).
			Try("See whether it exists and is ready.", advice.Plugin("catalog", "list", "-n", wanted.ref.Namespace))
	}
	return catalog, nil
}

func (r *Reader) site(ctx context.Context, namespace string) *site {
	surveyed, _ := r.sites.get(namespace, func() (*site, error) { return survey(ctx, r.cluster, namespace), nil })
	return surveyed
}

func (r *Reader) serverAt(at *site, ref Ref) (*server, error) {
	pod, err := at.servingPod(ref)
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.servers[string(pod.UID)] == nil {
		r.servers[string(pod.UID)] = newServer(r.cluster, at.source(ref), pod)
	}
	return r.servers[string(pod.UID)], nil
}

func (r *Reader) listManifests(ctx context.Context, query manifestQuery) ([]*packagesv1.PackageManifest, error) {
	return r.manifests.get(query, func() ([]*packagesv1.PackageManifest, error) {
		// Never a GET: it returns an arbitrary one of the catalogs that offer the package.
		options := []client.ListOption{client.InNamespace(query.namespace)}
		if query.pkg != "" {
			options = append(options, client.MatchingFields{"metadata.name": query.pkg})
		}
		manifests, err := kube.List[packagesv1.PackageManifest](ctx, r.cluster, options...)
		if err != nil {
			return nil, fmt.Errorf("list PackageManifests: %w", err)
		}
		return manifests, nil
	})
}
