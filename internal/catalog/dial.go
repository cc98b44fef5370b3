package catalog

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

const (
	registryPort = 50051
	// largestMessage allows for bundles that embed their CRDs.
	largestMessage = 64 << 20
	// window keeps a long stream flowing over a slow link.
	window = 16 << 20
)

var errNoPod = errors.New("no ready pod serves it")

// dialRegistry connects to a catalog's gRPC API through a port-forward.
func dialRegistry(ctx context.Context, cluster *kube.Cluster, ref Ref) (*grpc.ClientConn, error) {
	// The first connection is made here, since gRPC would reduce its error to a string.
	first, err := dialServingPod(ctx, cluster, ref)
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
			return dialServingPod(ctx, cluster, ref)
		}
	}
	// Registries speak plain text; the tunnel to the API server is what is encrypted.
	return grpc.NewClient("passthrough:///"+ref.Name,
		grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage)))
}

func dialServingPod(ctx context.Context, cluster *kube.Cluster, ref Ref) (net.Conn, error) {
	pod, err := servingPod(ctx, cluster, ref)
	if err != nil {
		return nil, err
	}
	return cluster.DialPod(ctx, pod, registryPort)
}

// servingPod returns the newest ready pod of a catalog.
func servingPod(ctx context.Context, cluster *kube.Cluster, ref Ref) (*corev1.Pod, error) {
	pods, err := kube.List[corev1.Pod](ctx, cluster, client.InNamespace(ref.Namespace), client.MatchingLabels{olm.CatalogPodLabel: ref.Name})
	if apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("you may not list pods in namespace %q", ref.Namespace)
	}
	if err != nil {
		return nil, err
	}
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !kube.IsReady(pod) })
	if len(pods) == 0 {
		return nil, errNoPod
	}
	return slices.MaxFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }), nil
}
