// Package node stands in for a Kubernetes node: its scheduler, kubelet, Service
// proxy and DNS. It runs OLM's own pods, catalog pods and unpack pods for real.
// Operator code never runs: those pods are only reported as ready, or not.
package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

const (
	nodeName    = "stand-in"
	kubeletPort = 10250
)

// nodeLabels satisfy the selectors of real bundles, old ones included.
var nodeLabels = map[string]string{
	corev1.LabelHostname:      nodeName,
	corev1.LabelOSStable:      "linux",
	corev1.LabelArchStable:    "amd64",
	"beta.kubernetes.io/os":   "linux",
	"beta.kubernetes.io/arch": "amd64",

	"node-role.kubernetes.io/control-plane": "",
}

// Config is what a node needs to know about its cluster.
type Config struct {
	Client   kubernetes.Interface
	IP       string
	PodRange netip.Prefix
	// Certificate serves the API server's port-forward and log requests.
	Certificate tls.Certificate
	// Registry is the host and port of the only registry that can be reached.
	Registry string
	// WorkDir holds each pod's files.
	WorkDir string
	OPM     string
	// Env is the environment of every process.
	Env []string
	// Programs maps an image, without its tag, to the local program that it stands for.
	Programs map[string]Program
}

// Program is a process that runs as a pod's container.
type Program struct {
	Command []string
	// LogFile takes the output. It defaults to a file that goes with the pod.
	LogFile string
	// Port, if set, is where the process listens on loopback. The pod is ready once it answers.
	Port int
	// PodPort leads to Port. It defaults to the container's first port.
	PodPort int32
	// InCluster gives the process its pod's arguments, ahead of those of Command,
	// and its pod's Secrets, ServiceAccount and readiness probe. Paths in arguments
	// are the pod's own, $(POD_IP) is its address and $(PORT) a free Port.
	InCluster bool
}

type node struct {
	Config
	pods cache.Store
	// workers maps a pod's UID to its *podWorker.
	workers   sync.Map
	addresses atomic.Uint32
	ports     atomic.Uint32
}

// Start registers the node, and runs it until ctx ends.
func Start(ctx context.Context, config Config) error {
	n := &node{Config: config}
	if err := n.register(ctx); err != nil {
		return fmt.Errorf("registering the node: %w", err)
	}
	n.watchPods(ctx)
	n.proxyServices(ctx)
	if err := n.serveDNS(ctx); err != nil {
		return err
	}
	return n.serveKubeletAPI(ctx)
}

func (n *node) register(ctx context.Context) error {
	_, err := n.Client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: nodeLabels},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: n.IP}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: kubeletPort}},
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	return err
}

// watch calls changed and deleted, one at a time, for a core resource.
func watch[T runtime.Object](ctx context.Context, n *node, resource string, kind T, changed, deleted func(T)) cache.Store {
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(n.Client.CoreV1().RESTClient(), resource, metav1.NamespaceAll, fields.Everything()),
		ObjectType:    kind,
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { changed(obj.(T)) },
			UpdateFunc: func(_, obj any) { changed(obj.(T)) },
			DeleteFunc: func(obj any) {
				if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
					obj = tombstone.Obj
				}
				deleted(obj.(T))
			},
		},
	})
	go informer.RunWithContext(ctx)
	return store
}

func (n *node) nextPodIP() string {
	count := n.addresses.Add(1)
	ip := n.PodRange.Addr().As4()
	ip[2], ip[3] = byte(count/250), byte(count%250+1)
	return netip.AddrFrom4(ip).String()
}

// nextPort stays below the ports that the kernel hands out.
func (n *node) nextPort() int { return 20000 + int(n.ports.Add(1)%10000) }
