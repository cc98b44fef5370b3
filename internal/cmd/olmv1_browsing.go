package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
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
	flags.VarP(labelSelector(&c.selector),
		"selector", "l", "Look only at the catalogs with these labels")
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

// underV1 rewrites the examples of a command that both versions of OLM share.
func underV1(cmd *cobra.Command) *cobra.Command {
	cmd.Example = strings.ReplaceAll(cmd.Example, "kubectl operator ", "kubectl operator olmv1 ")
	return cmd
}

func newV1ListAvailable(env *env) *cobra.Command { return underV1(listAvailableIn(browsingV1(), env)) }

func newV1Describe(env *env) *cobra.Command {
	var filter graph.Filter
	cmd := underV1(describeIn(browsingV1(), env, func(ctx context.Context, browser *browse.Browser, pkg string) (*browse.Description, error) {
		return browser.DescribeV1(ctx, pkg, filter)
	}))
	flags := cmd.Flags()
	flags.VarP(commaList(&filter.Channels, "channels"), "channel", "C", "Channels to look in (default: all)")
	hiddenAlias(flags, "channels", "channel")
	flags.VarP(parsed(&filter.Range, "version", graph.ParseRange), "version", "v", "Version to describe, or a range such as 1.4.x (default: the one that OLM v1 prefers)")
	return cmd
}
