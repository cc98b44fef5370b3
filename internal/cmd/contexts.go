package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// contexts holds the flags that make a reading command ask several clusters.
type contexts struct {
	named []string
	all   bool
}

func (c *contexts) bind(cmd *cobra.Command) {
	cmd.Flags().Var(repeated(&c.named, "names", parseContexts), "contexts", "Ask the clusters of these kubeconfig contexts, all at once")
	cmd.Flags().BoolVar(&c.all, "all-contexts", false, "Ask the cluster of every context in the kubeconfig")
}

// parseContexts splits at commas alone, since the name of a context may hold spaces.
func parseContexts(text string) ([]string, error) {
	var names []string
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("name one or more contexts")
	}
	return names, nil
}

func (c *contexts) given() bool { return c.all || len(c.named) > 0 }

// choose returns the contexts to ask. It refuses the flags that are about one cluster, and those that the command names.
func (c *contexts) choose(cmd *cobra.Command, env *env, refused ...string) ([]string, error) {
	flag := "contexts"
	if c.all {
		flag, refused = "all-contexts", append(refused, "contexts")
	}
	// The last four would send one cluster's credentials to another.
	for _, other := range append(refused, "context", "cluster", "server", "token", "user") {
		if err := exclusive(cmd, flag, other); err != nil {
			return nil, err
		}
	}
	return env.connection.Contexts(c.named)
}

// listOn prints the listing of the cluster, or those of the contexts as one.
func listOn[T any](cmd *cobra.Command, env *env, where *contexts, output ui.Output, list query[ui.Listing[T]]) error {
	if !where.given() {
		return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
			listing, err := list(ctx, env.ui, cluster)
			if err != nil {
				return err
			}
			return ui.List(env.ui, output, listing)
		})
	}
	names, err := where.choose(cmd, env)
	if err != nil {
		return err
	}
	return askAll(cmd, env, names, ui.MergeListings[T](env.ui, output, names), list)
}
