package cmd

import (
	"context"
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

// A query reads something from a cluster, and notes on the screen what came up.
type query[T any] func(context.Context, *ui.UI, *kube.Cluster) (T, error)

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
