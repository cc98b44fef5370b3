package catalog

import (
	"context"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// A server is the pod that serves a catalog. It is dialled only for what the cache lacks.
//
// Nothing else is cached. The package server lags behind a release, so its
// answers could be stored under the digest of content that they do not describe.
type server struct {
	cluster    *kube.Cluster
	pod        *corev1.Pod
	cache      cache
	connection *grpc.ClientConn
	// latest spares a head's CSV a second call when there is no cache.
	latest struct {
		key    bundleKey
		served servedBundle
	}
}

func newServer(cluster *kube.Cluster, source *v1alpha1.CatalogSource, pod *corev1.Pod) *server {
	s := &server{cluster: cluster, pod: pod}
	if content := contentOf(source, pod); content != nil {
		s.cache = newCache(cluster.CacheDir, append(content, cluster.Identity())...)
	}
	return s
}

func (s *server) close() {
	if s.connection != nil {
		_ = s.connection.Close()
	}
}

func (s *server) packages(ctx context.Context, wanted reading) (packageSet, error) {
	switch {
	case wanted.detail == Graphs:
		return ask(ctx, s, "graphs", func(r registry) (packageSet, error) { return r.packages(ctx) })
	case wanted.pkg == "":
		return ask(ctx, s, "outlines", func(r registry) (packageSet, error) { return r.outlines(ctx) })
	}
	if all, found := recall[packageSet](s.cache, "outlines"); found {
		return all, nil
	}
	return ask(ctx, s, "outline/"+wanted.pkg, func(r registry) (packageSet, error) { return r.outline(ctx, wanted.pkg) })
}

func (s *server) bundle(ctx context.Context, pkg *Package, name string) (servedBundle, error) {
	if s.latest.key != (bundleKey{pkg.Name, name}) {
		served, err := ask(ctx, s, "bundle/"+pkg.Name+"/"+name, func(r registry) (servedBundle, error) { return r.bundle(ctx, pkg, name) })
		if err != nil {
			return served, err
		}
		s.latest.key, s.latest.served = bundleKey{pkg.Name, name}, served
	}
	return s.latest.served, nil
}

func (s *server) csv(ctx context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	served, err := s.bundle(ctx, pkg, name)
	if err != nil {
		return nil, err
	}
	if served.CSV == "" {
		return nil, ErrNoCSV
	}
	csv, err := decodeCSV([]byte(served.CSV))
	if err != nil {
		return nil, fmt.Errorf("the catalog holds a malformed CSV for %s: %w", name, err)
	}
	return csv, nil
}

// ask returns the cached answer of that name, or else makes the call.
func ask[T any](ctx context.Context, s *server, name string, call func(registry) (T, error)) (T, error) {
	return remember(s.cache, name, func() (answer T, err error) {
		if s.connection == nil {
			if s.connection, err = dialRegistry(ctx, s.cluster, s.pod); err != nil {
				return answer, err
			}
		}
		return call(registry{client: api.NewRegistryClient(s.connection)})
	})
}
