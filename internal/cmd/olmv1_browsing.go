package cmd

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// clusterCatalogs holds the flags that say which of OLM v1's catalogs a command looks at.
type clusterCatalogs struct {
	selector  labels.Selector
	namespace string
	// catalogd is open while a question is asked of a cluster.
	catalogd *catalog.Catalogd
}

func browsingV1() *browsing { return &browsing{v1: &clusterCatalogs{}} }

func (c *clusterCatalogs) bind(flags *pflag.FlagSet, named *catalog.Ref, catalogShorthand string) {
	flags.VarP(parsed(named, "name", func(name string) (catalog.Ref, error) {
		if strings.Contains(name, "/") {
			return catalog.Ref{}, errors.New("a ClusterCatalog has no namespace, so write only its name")
		}
		return catalog.Ref{Name: name}, nil
	}), "catalog", catalogShorthand, "Look only at this catalog")
	flags.VarP(labelSelector(&c.selector), "selector", "l", "Look only at the catalogs with these labels")
	hiddenAlias(flags, "catalog-selector", "selector")
	flags.Var(trimmed(&c.namespace), "catalogd-namespace", "Namespace in which catalogd runs (default: the one in each catalog's address)")
}

// open returns the library, and the flags that lead another command to it.
func (c *clusterCatalogs) open(cluster *kube.Cluster) (library catalog.Library, flags []string) {
	if c.selector != nil && !c.selector.Empty() {
		flags = append(flags, "-l", c.selector.String())
	}
	if c.namespace != "" {
		flags = append(flags, "--catalogd-namespace", c.namespace)
	}
	c.catalogd = catalog.NewCatalogd(cluster, c.namespace)
	return c.catalogd.In(c.selector), flags
}
