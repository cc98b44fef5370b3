package plan

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// AwaitObjects is Run.Await over a watch of its own: it looks at the objects of one type after each change to them.
func AwaitObjects[T any, P kube.Object[T]](ctx context.Context, run *Run, c client.WithWatch, which client.ListOption, look func([]*T) (Progress, error)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher := kube.NewWatcher(ctx, c)
	mirror := kube.Watch[T, P](watcher, which)
	if err := watcher.Sync(); err != nil {
		return err
	}
	return run.Await(ctx, watcher.Changed(), func() (Progress, error) {
		if err := mirror.Err(); err != nil {
			return Progress{}, err
		}
		return look(mirror.Items())
	})
}

// AwaitNamed is AwaitObjects for one cluster-scoped object, which is nil while it does not exist.
func AwaitNamed[T any, P kube.Object[T]](ctx context.Context, run *Run, c client.WithWatch, name string, look func(*T) (Progress, error)) error {
	return AwaitObjects[T, P](ctx, run, c, client.MatchingFields{"metadata.name": name}, func(found []*T) (Progress, error) {
		if len(found) == 0 {
			return look(nil)
		}
		return look(found[0])
	})
}
