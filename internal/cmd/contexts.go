package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// grace is how long an answer waits for others, so that their rows come in order and line up.
const grace = 500 * time.Millisecond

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

// A query reads something from a cluster, and notes on the screen what came up.
type query[T any] func(context.Context, *ui.UI, *kube.Cluster) (T, error)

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

type answer[T any] struct {
	ui.Part[T]
	order int
	err   error
}

// askAll shows each cluster's answer, or its failure, as it comes. It fails if any did.
func askAll[T any](cmd *cobra.Command, env *env, names []string, merger ui.Merger[T], ask query[T]) error {
	ctx, cancel := env.withTimeout(cmd.Context())
	defer cancel()
	crowd, answers := kube.NewCrowd(), make(chan answer[T], len(names))
	for order, name := range names {
		go func() {
			value, err := askOne(ctx, cmd, env.forContext(name), crowd, ask)
			answers <- answer[T]{Part: ui.Part[T]{Context: name, Value: value}, order: order, err: err}
		}()
	}
	var all []answer[T]
	for len(all) < len(names) {
		batch := nextBatch(answers, len(names)-len(all))
		if cmd.Context().Err() != nil {
			return context.Cause(cmd.Context())
		}
		parts, _ := sortOut(batch)
		merger.Show(parts)
		for _, each := range batch {
			if each.err != nil {
				env.forContext(each.Context).ui.Error(fmt.Errorf("context %s: %w", each.Context, each.err))
			}
		}
		all = append(all, batch...)
	}
	parts, failures := sortOut(all)
	if err := merger.Conclude(parts, failures); err != nil || len(failures) == 0 {
		return err
	}
	var failed []string
	for _, failure := range failures {
		failed = append(failed, failure.Context)
	}
	return fmt.Errorf("%d of %s failed: %s", len(failed), advice.Count(len(names), "context"), strings.Join(failed, ", "))
}

func (e *env) forContext(name string) *env {
	connection := e.connection.ForContext(name)
	screen := e.ui.ForContext(name, connection.Selection)
	connection.Warnings = screen
	return &env{ui: screen, connection: connection, timeout: e.timeout}
}

func askOne[T any](ctx context.Context, cmd *cobra.Command, env *env, crowd kube.Crowd, ask query[T]) (value T, err error) {
	err = crowd.Visit(ctx, env.connection, func(cluster *kube.Cluster) (err error) {
		value, err = ask(ctx, env.ui, cluster)
		return explain(ctx, cmd, cluster, err)
	})
	return value, err
}

// nextBatch waits for an answer, and then a little for those that are still due.
func nextBatch[T any](answers <-chan T, due int) []T {
	batch := []T{<-answers}
	for over := time.After(grace); len(batch) < due; {
		select {
		case next := <-answers:
			batch = append(batch, next)
		case <-over:
			return batch
		}
	}
	return batch
}

// sortOut puts answers in the order of their contexts, and parts the failures from the rest.
func sortOut[T any](answers []answer[T]) (parts []ui.Part[T], failures []ui.Failure) {
	slices.SortFunc(answers, func(a, b answer[T]) int { return a.order - b.order })
	for _, each := range answers {
		if each.err != nil {
			failures = append(failures, ui.Failure{Context: each.Context, Error: each.err.Error()})
		} else {
			parts = append(parts, each.Part)
		}
	}
	return parts, failures
}
