// Package bridge stands between a client and the API server, and makes the way
// there long or unreliable.
package bridge

import (
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Bridge listens on loopback until it is closed.
type Bridge struct {
	address string
	// ca is nil when the client's TLS session is with the API server itself.
	ca    []byte
	close func()
}

// Close stops listening.
func (b *Bridge) Close() { b.close() }

// Reroute makes a kubeconfig's current context go over the bridge.
func (b *Bridge) Reroute(config *clientcmdapi.Config) {
	cluster := config.Clusters[config.Contexts[config.CurrentContext].Cluster]
	cluster.Server = "https://" + b.address
	if b.ca != nil {
		cluster.CertificateAuthorityData = b.ca
	}
}

// WriteKubeconfig copies a kubeconfig file, rerouted.
func (b *Bridge) WriteKubeconfig(from, to string) error {
	config, err := clientcmd.LoadFromFile(from)
	if err != nil {
		return err
	}
	b.Reroute(config)
	return clientcmd.WriteToFile(*config, to)
}
