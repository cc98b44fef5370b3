package cmd

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/browse"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// browsing holds the flags that say which catalogs a command looks at.
type browsing struct {
	catalog       catalog.Ref
	from          string
	allNamespaces bool
	// v1 is nil under OLM v0.
	v1 *clusterCatalogs
}

// question asks a Browser something. The cluster is nil under --from-catalog.
type question func(context.Context, *browse.Browser, *kube.Cluster) error

func (b *browsing) bind(cmd *cobra.Command, catalogShorthand string) {
	if b.v1 != nil {
		b.v1.bind(cmd.Flags(), &b.catalog, catalogShorthand)
	} else {
		cmd.Flags().VarP(parsed(&b.catalog, "[namespace/]name", catalog.ParseRef), "catalog", catalogShorthand, "Look only at this catalog")
	}
	cmd.Flags().Var(parsed(&b.from, "dir|image", func(location string) (string, error) {
		if location == "" {
			return "", errors.New("name a directory, a file or an image")
		}
		return location, nil
	}), "from-catalog", "Read this file-based catalog instead of a cluster")
}

// bindForListing adds -A, where catalogs have namespaces.
func (b *browsing) bindForListing(cmd *cobra.Command) {
	b.bind(cmd, "c")
	if b.v1 == nil {
		bindAllNamespaces(cmd.Flags(), &b.allNamespaces)
	}
}

// ask runs a question, and shows what came up on the way, whether or not it got an answer.
func (b *browsing) ask(cmd *cobra.Command, env *env, ask question) error {
	run := func(ctx context.Context, library catalog.Library, cluster *kube.Cluster, flags ...string) error {
		browser := &browse.Browser{Library: library, V1: b.v1 != nil, Catalog: b.catalog, Flags: flags}
		err := ask(ctx, browser, cluster)
		env.ui.Note(browser.Findings...)
		return err
	}
	if b.from == "" {
		return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
			if b.v1 != nil {
				library, flags := b.v1.open(cluster)
				defer b.v1.catalogd.Close()
				return run(ctx, library, cluster, flags...)
			}
			reader := catalog.NewReader(cluster)
			defer reader.Close()
			return run(ctx, reader.In(b.namespace(cluster)), cluster, "-n", cluster.Namespace)
		})
	}
	if err := cmp.Or(exclusive(cmd, "from-catalog", "catalog"), exclusive(cmd, "from-catalog", "selector")); err != nil {
		return err
	}
	ctx, cancel := env.withTimeout(cmd.Context())
	defer cancel()
	library, err := catalog.OpenFiles(ctx, b.from, env.connection.CatalogCacheDir())
	if err != nil {
		return err
	}
	if b.v1 != nil {
		library = catalog.ForV1(library)
	}
	return run(ctx, library, nil, "--from-catalog", b.from)
}

// namespace returns where catalogs are sought, which is empty for everywhere and for no cluster.
func (b *browsing) namespace(cluster *kube.Cluster) string {
	if cluster == nil || b.v1 != nil {
		return ""
	}
	return namespaceOrAll(cluster, b.allNamespaces)
}
