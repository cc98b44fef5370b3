package plan

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Delete returns a step that deletes an object and, if wait is set, waits until it is gone.
func Delete(c client.WithWatch, object client.Object, wait bool) Step {
	ref := kube.RefTo(object)
	return Step{
		Verb: VerbDelete, Object: ref, Description: "Delete " + ref.String(),
		Do: func(ctx context.Context, run *Run) error {
			run.Commit()
			existed, err := Remove(ctx, c, object)
			if err == nil && wait {
				err = run.AwaitGone(ctx, c, []client.Object{object}, false)
			}
			if err == nil && existed {
				run.Announce(ref, "deleted")
			}
			return err
		},
		Try: func(ctx context.Context) error {
			_, err := Remove(ctx, c, object, client.DryRunAll)
			return err
		},
	}
}

// Remove deletes the very object that was read, and not a namesake made since.
// It reports whether the object was still there.
func Remove(ctx context.Context, c client.Client, object client.Object, options ...client.DeleteOption) (bool, error) {
	err := c.Delete(ctx, object, append(options, client.Preconditions{UID: new(object.GetUID())})...)
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("delete %s: %w", kube.RefTo(object), err)
	}
	return true, nil
}

// AwaitGone waits until deleted objects have left the cluster. Set abandoned
// when no controller is left to run their finalizers.
func (r *Run) AwaitGone(ctx context.Context, c client.WithWatch, objects []client.Object, abandoned bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher := kube.NewWatcher(ctx, c)
	mirrors, err := mirrorsFor(watcher, c, objects)
	if err != nil {
		return err
	}
	if err := watcher.Sync(); err != nil {
		return err
	}
	awaited := map[types.UID]bool{}
	for _, object := range objects {
		awaited[object.GetUID()] = true
	}
	return r.Await(ctx, watcher.Changed(), func() (Progress, error) {
		var left []*unstructured.Unstructured
		for _, mirror := range mirrors {
			// A kind that is no longer served has no objects.
			if err := mirror.Err(); kube.IsNotServed(err) {
				continue
			} else if err != nil {
				return Progress{}, err
			}
			left = append(left, slices.DeleteFunc(mirror.Items(), func(o *unstructured.Unstructured) bool { return !awaited[o.GetUID()] })...)
		}
		if len(left) == 0 {
			return Progress{Done: true}, nil
		}
		return Progress{Blocker: kube.RefTo(left[0]).String() + " to go", Faults: diagnose.Finalizers(left, abandoned)}, nil
	})
}

// mirrorsFor watches each kind in each namespace once, and a lone object by its name.
func mirrorsFor(watcher *kube.Watcher, c client.Client, objects []client.Object) ([]*kube.Mirror[unstructured.Unstructured], error) {
	type place struct {
		kind      schema.GroupVersionKind
		namespace string
	}
	names := map[place][]string{}
	var places []place
	for _, object := range objects {
		kind, err := apiutil.GVKForObject(object, c.Scheme())
		if err != nil {
			return nil, err
		}
		at := place{kind, object.GetNamespace()}
		if names[at] == nil {
			places = append(places, at)
		}
		names[at] = append(names[at], object.GetName())
	}
	var mirrors []*kube.Mirror[unstructured.Unstructured]
	for _, at := range places {
		options := []client.ListOption{client.InNamespace(at.namespace)}
		if len(names[at]) == 1 {
			options = append(options, client.MatchingFields{"metadata.name": names[at][0]})
		}
		mirrors = append(mirrors, kube.WatchKind(watcher, at.kind, options...))
	}
	return mirrors, nil
}
