package controlplane

import "github.com/kubectl-operator/kubectl-operator/test/cluster/node"

// Names of OLM v1's Deployments, and of their logs.
const (
	Catalogd           = "catalogd-controller-manager"
	OperatorController = "operator-controller-controller-manager"
)

// olmV1Programs stand for the images that OLM v1's own manifests name. All pods
// share one network, so each program is told to listen on its own address.
func (c *controlPlane) olmV1Programs() map[string]node.Program {
	const images = "quay.io/operator-framework/"
	const probes, noMetrics = "--health-probe-bind-address=$(POD_IP):8081", "--metrics-bind-address=0"
	return map[string]node.Program{
		images + "catalogd": {
			InCluster: true,
			LogFile:   c.Log(Catalogd),
			PodPort:   9443,
			Command: []string{
				c.Program(Catalogd), probes, noMetrics, "--cache-dir=/var/cache",
				"--catalogs-server-addr=$(POD_IP):8443", "--webhook-server-port=$(PORT)",
			},
		},
		images + "operator-controller": {
			InCluster: true,
			LogFile:   c.Log(OperatorController),
			Command:   []string{c.Program(OperatorController), probes, noMetrics, "--cache-path=/var/cache"},
		},
	}
}
