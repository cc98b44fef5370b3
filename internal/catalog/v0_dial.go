package catalog

import (
	"context"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

const (
	registryPort = 50051
	// window keeps a long stream flowing over a slow link.
	window = 16 << 20
)

// dialRegistry connects to a catalog's gRPC API through a port-forward.
// It stays with one pod, so that all answers come from one release of the catalog.
func dialRegistry(ctx context.Context, cluster *kube.Cluster, pod *corev1.Pod) (*grpc.ClientConn, error) {
	// The first connection is made here, since gRPC would reduce its error to a string.
	first, err := cluster.DialPod(ctx, pod, registryPort)
	if err != nil {
		return nil, err
	}
	ready := make(chan net.Conn, 1)
	ready <- first
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		select {
		case conn := <-ready:
			return conn, nil
		default:
			return cluster.DialPod(ctx, pod, registryPort)
		}
	}
	// Registries speak plain text; the tunnel to the API server is what is encrypted.
	return grpc.NewClient("passthrough:///"+pod.Name,
		grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestDocument)))
}
