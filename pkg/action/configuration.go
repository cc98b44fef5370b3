// Package action lets Go programs do what the plugin does. Its API is that of
// operator-framework/kubectl-operator, so moving over takes only a new import path.
package action

import (
	packagesv1 "github.com/operator-framework/operator-lifecycle-manager/pkg/package-server/apis/operators/v1"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// NewScheme returns a scheme with the types that the actions read.
func NewScheme() (*runtime.Scheme, error) { return kube.NewScheme(packagesv1.AddToScheme) }

// Configuration says which cluster and namespace an action works on. Either
// call Load, or set Client and Namespace yourself, with a client that knows
// the types of NewScheme.
type Configuration struct {
	Config    *rest.Config
	Client    client.Client
	Namespace string
	Scheme    *runtime.Scheme

	flags *kube.Flags
}

// BindFlags adds -n and --namespace to a flag set, for Load to honour. It adds
// no other flag, so that none collides with the program's own.
func (c *Configuration) BindFlags(flags *pflag.FlagSet) {
	c.flags = kube.NewFlags()
	flags.StringVarP(c.flags.Namespace, "namespace", "n", "", "The namespace to work in (default: the kubeconfig context's)")
}

// Load fills every field from the kubeconfig and the bound flags.
func (c *Configuration) Load() error {
	if c.flags == nil {
		c.flags = kube.NewFlags()
	}
	// Callers read PackageManifests into OLM's own types.
	c.flags.PackageTypes = packagesv1.AddToScheme
	cluster, err := c.flags.Connect()
	if err != nil {
		return err
	}
	c.Config, c.Client, c.Namespace, c.Scheme = cluster.Config, cluster.WithWatch, cluster.Namespace, cluster.Scheme()
	return nil
}
