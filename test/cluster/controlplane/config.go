// Package controlplane is what runs inside the sandbox: etcd, Kubernetes, the
// stand-in node and OLM.
package controlplane

import (
	"path/filepath"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/tools"
)

// Namespaces of a standard OLM installation.
const (
	OLMNamespace       = "olm"
	OperatorsNamespace = "operators"
)

// AdminUser is the user of the kubeconfig that is handed out.
const AdminUser = "admin"

// Config is passed from outside the sandbox to its first process.
type Config struct {
	// Dir is the only state on disk, and is seen from both sides.
	Dir   string
	Tools tools.Paths
	// APIServer and Registry are loopback addresses outside the sandbox.
	APIServer string
	Registry  string
}

// Kubeconfig is the administrator's kubeconfig, for use outside.
func (c Config) Kubeconfig() string { return filepath.Join(c.Dir, "kubeconfig") }

// APISocket leads into the sandbox, to the API server.
func (c Config) APISocket() string { return filepath.Join(c.Dir, "api.sock") }

// RegistrySocket leads out of the sandbox, to the image registry.
func (c Config) RegistrySocket() string { return filepath.Join(c.Dir, "registry.sock") }

// RestartSocket leads into the sandbox. Connecting restarts the controller manager.
func (c Config) RestartSocket() string { return filepath.Join(c.Dir, "restart.sock") }

// Program is a link to a Deployment's program, for one that is added after the start.
func (c Config) Program(name string) string { return filepath.Join(c.Dir, name) }

// Log is the log file of a program, or of "audit".
func (c Config) Log(name string) string { return filepath.Join(c.Dir, name+".log") }
