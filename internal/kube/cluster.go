// Package kube connects to a cluster: clients, watches that survive
// reconnects, and port-forwards.
package kube

import (
	"fmt"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// FieldManager is the name under which the plugin's writes are recorded.
const FieldManager = "kubectl-operator"

// Cluster is a connection to one cluster as one user.
type Cluster struct {
	client.WithWatch
	Config *rest.Config
	// Namespace comes from --namespace if NamespaceGiven, else from the context.
	Namespace      string
	NamespaceGiven bool

	discovery *discovery.DiscoveryClient
}

// Connect builds the clients. It sends no request.
func Connect(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	// The API server's priority and fairness does the throttling.
	config.QPS = -1
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("set up the connection: %w", err)
	}
	scheme, err := NewScheme()
	if err != nil {
		return nil, err
	}
	mapper, err := newMapper(config, httpClient)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{Config: config}
	cluster.WithWatch, err = client.NewWithWatch(config, client.Options{
		HTTPClient: httpClient, Scheme: scheme, Mapper: mapper, FieldOwner: FieldManager,
	})
	if err != nil {
		return nil, err
	}
	cluster.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	return cluster, err
}
