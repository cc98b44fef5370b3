// Package kube connects to a cluster: clients, watches that survive
// reconnects, and port-forwards.
package kube

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
	"github.com/kubectl-operator/kubectl-operator/internal/version"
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
	// CacheDir is where catalogs are kept between commands, or empty to keep none.
	CacheDir string

	discovery *discovery.DiscoveryClient
	troubles  *troubles
}

// Connect builds the clients. It sends no request.
func Connect(config *rest.Config) (*Cluster, error) { return connect(config, packagesv1.AddToScheme) }

func connect(config *rest.Config, packageTypes func(*runtime.Scheme) error) (*Cluster, error) {
	config = rest.CopyConfig(config)
	// The API server's priority and fairness does the throttling.
	config.QPS = -1
	config.UserAgent = cmp.Or(config.UserAgent, userAgent())
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("set up the connection: %w", err)
	}
	record := &troubles{next: cmp.Or(httpClient.Transport, http.DefaultTransport), open: map[string]trouble{}}
	httpClient = &http.Client{Transport: record, Timeout: httpClient.Timeout}
	scheme, err := NewScheme(packageTypes)
	if err != nil {
		return nil, err
	}
	mapper, err := newMapper(config, httpClient)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{Config: config, troubles: record}
	direct, err := client.NewWithWatch(config, client.Options{
		HTTPClient: httpClient, Scheme: scheme, Mapper: mapper, FieldOwner: FieldManager,
	})
	if err != nil {
		return nil, err
	}
	cluster.WithWatch = sturdyClient{direct}
	cluster.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	return cluster, err
}

// userAgent tells the plugin's requests from others in an audit log.
func userAgent() string {
	build := version.Get()
	return fmt.Sprintf("%s/%s (%s)", FieldManager, build.GitVersion, build.Platform)
}

// Identity is a digest of the server and the credentials. It keeps what one
// user read from one cluster apart from what others did.
func (c *Cluster) Identity() string {
	config, digest := c.Config, sha256.New()
	_, _ = fmt.Fprintf(digest, "%q %q", []string{config.Host, config.Username, config.BearerToken, config.BearerTokenFile, config.CertFile}, config.CertData)
	encoder := json.NewEncoder(digest)
	_, _, _ = encoder.Encode(config.Impersonate), encoder.Encode(config.ExecProvider), encoder.Encode(config.AuthProvider)
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// Unreachable adds advice to the error of a request that got no answer.
func (c *Cluster) Unreachable(err error) error {
	return advice.On(err).Try("See whether "+c.Config.Host+" is the right cluster, and within reach.", advice.Kubectl("cluster-info"))
}
