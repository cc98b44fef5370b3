package catalog

import (
	"context"
	"encoding/json"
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

func (s *server) packages(ctx context.Context, detail Detail) (map[string]*Package, error) {
	if detail == Graphs {
		return ask(ctx, s, "graphs", func(r registry) (map[string]*Package, error) { return r.packages(ctx) })
	}
	return ask(ctx, s, "outlines", func(r registry) (map[string]*Package, error) { return r.outlines(ctx) })
}

func (s *server) csv(ctx context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	text, err := ask(ctx, s, "csv/"+pkg.Name+"/"+name, func(r registry) (string, error) { return r.csvText(ctx, pkg, name) })
	if err != nil {
		return nil, err
	}
	if text == "" {
		return nil, ErrNoCSV
	}
	csv := &v1alpha1.ClusterServiceVersion{}
	if err := json.Unmarshal([]byte(text), csv); err != nil {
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
