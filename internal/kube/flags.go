package kube

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // OIDC entries in a kubeconfig
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/packagesv1"
)

// Flags are kubectl's connection flags.
type Flags struct {
	*genericclioptions.ConfigFlags
	// Warnings receives the API server's warnings. Nil drops them.
	Warnings rest.WarningHandler
	// NoCache makes commands neither read nor write the catalog cache.
	NoCache bool
	// PackageTypes adds the types that PackageManifests are read into.
	PackageTypes func(*runtime.Scheme) error
}

// NewFlags returns the flags with kubectl's defaults.
func NewFlags() *Flags {
	flags := &Flags{ConfigFlags: genericclioptions.NewConfigFlags(true), PackageTypes: packagesv1.AddToScheme}
	// The default is the user's cache directory, not the one in which kubectl keeps discovery.
	flags.CacheDir = new("")
	return flags
}

// CatalogCacheDir returns where catalogs are kept between commands, or "" if nowhere.
func (f *Flags) CatalogCacheDir() string {
	parent := *f.CacheDir
	if parent == "" {
		// A user without a home directory goes without a cache.
		parent, _ = os.UserCacheDir()
	}
	if f.NoCache || parent == "" {
		return ""
	}
	return filepath.Join(parent, "kubectl-operator", "catalogs")
}

// Bind adds the flags to a set. --server loses its shorthand, because -s
// means --operand-strategy here.
func (f *Flags) Bind(set *pflag.FlagSet) {
	kubectl := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	f.AddFlags(kubectl)
	kubectl.Lookup("server").Shorthand = ""
	kubectl.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{kubectlAnnotation: nil} })
	cacheDir := kubectl.Lookup("cache-dir")
	cacheDir.Usage, cacheDir.Annotations = "Directory for the catalog cache (default: your cache directory)", nil
	set.AddFlagSet(kubectl)
}

const kubectlAnnotation = "kubectl"

// IsKubectlFlag reports whether Bind added a flag, and it means what it does to kubectl.
func IsKubectlFlag(flag *pflag.Flag) bool {
	_, marked := flag.Annotations[kubectlAnnotation]
	return marked
}

// Connect reads the kubeconfig and builds the clients.
func (f *Flags) Connect() (*Cluster, error) { return f.connect(func(*rest.Config) {}) }

func (f *Flags) connect(adjust func(*rest.Config)) (*Cluster, error) {
	loader := f.ToRawKubeConfigLoader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) || (err == nil && f.isFallback(config)) {
		return nil, advice.Errorf("no cluster is configured").
			Try("Set KUBECONFIG, pass --kubeconfig, or choose a context.", advice.Kubectl("config", "get-contexts"))
	}
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	config.WarningHandler = f.Warnings
	if f.Warnings == nil {
		config.WarningHandler = rest.NoWarnings{}
	}
	adjust(config)
	cluster, err := connect(config, f.PackageTypes)
	if err != nil {
		return nil, err
	}
	if cluster.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	cluster.NamespaceGiven, cluster.CacheDir = *f.Namespace != "", f.CatalogCacheDir()
	return cluster, ValidateNamespace(cluster.Namespace)
}

// isFallback recognises the address that client-go makes up when nothing names a server.
func (f *Flags) isFallback(config *rest.Config) bool {
	if *f.APIServer != "" || config.Host != clientcmd.ClusterDefaults.Server {
		return false
	}
	raw, err := f.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return false
	}
	for _, cluster := range raw.Clusters {
		if cluster.Server == config.Host {
			return false
		}
	}
	return true
}

// Selection returns the flags that chose the cluster, so that a suggested
// command can be made to reach the same one. Credentials are left out.
func (f *Flags) Selection() []string {
	var words []string
	for _, flag := range []struct{ name, value string }{
		{"--kubeconfig", *f.KubeConfig}, {"--context", *f.Context}, {"--cluster", *f.ClusterName}, {"--server", *f.APIServer},
	} {
		if flag.value != "" {
			words = append(words, flag.name, flag.value)
		}
	}
	return words
}

// ValidateNamespace rejects a name that no namespace can have.
func ValidateNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not a namespace name: use up to 63 lower-case letters, digits and inner dashes", name)
	}
	return nil
}
