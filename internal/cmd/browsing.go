package cmd

import (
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
}

// question asks a Browser something. The cluster is nil under --from-catalog.
type question func(context.Context, *browse.Browser, *kube.Cluster) error

func (b *browsing) bind(cmd *cobra.Command, catalogShorthand string) {
	cmd.Flags().VarP(parsed(&b.catalog, "[namespace/]name", catalog.ParseRef), "catalog", catalogShorthand, "Look only at this catalog")
	cmd.Flags().Var(parsed(&b.from, "dir|image", func(location string) (string, error) {
		if location == "" {
			return "", errors.New("name a directory, a file or an image")
		}
		return location, nil
	}), "from-catalog", "Read this file-based catalog instead of a cluster")
}

// ask runs a question, and shows what came up on the way, whether or not it got an answer.
func (b *browsing) ask(cmd *cobra.Command, env *env, ask question) error {
	run := func(ctx context.Context, library catalog.Library, cluster *kube.Cluster) error {
		browser := &browse.Browser{Library: library, Catalog: b.catalog, Flags: []string{"--from-catalog", b.from}}
		if cluster != nil {
			browser.Flags = []string{"-n", cluster.Namespace}
		}
		err := ask(ctx, browser, cluster)
		env.ui.Note(browser.Findings...)
		return err
	}
	if b.from == "" {
		return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
			reader := catalog.NewReader(cluster)
			defer reader.Close()
			return run(ctx, reader.In(b.namespace(cluster)), cluster)
		})
	}
	if err := exclusive(cmd, "from-catalog", "catalog"); err != nil {
		return err
	}
	ctx, cancel := env.withTimeout(cmd.Context())
	defer cancel()
	library, err := catalog.OpenFiles(ctx, b.from, env.connection.CatalogCacheDir())
	if err != nil {
		return err
	}
	return run(ctx, library, nil)
}

// namespace returns where catalogs are sought, which is empty for everywhere and for no cluster.
func (b *browsing) namespace(cluster *kube.Cluster) string {
	if cluster == nil {
		return ""
	}
	return namespaceOrAll(cluster, b.allNamespaces)
}
