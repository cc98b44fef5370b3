package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Watcher keeps mirrors of the cluster current until its context ends, and
// signals when any of them has changed.
type Watcher struct {
	ctx     context.Context //nolint:containedctx // The mirrors live exactly as long as it does.
	client  client.WithWatch
	changed chan struct{}
	loading sync.WaitGroup
}

// NewWatcher returns a Watcher with no mirrors yet.
func NewWatcher(ctx context.Context, c client.WithWatch) *Watcher {
	return &Watcher{ctx: ctx, client: c, changed: make(chan struct{}, 1)}
}

// Changed receives after one or more changes.
func (w *Watcher) Changed() <-chan struct{} { return w.changed }

// Sync returns once every mirror is filled or has failed for good.
func (w *Watcher) Sync() error {
	w.loading.Wait()
	return context.Cause(w.ctx)
}

func (w *Watcher) signal() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// A Mirror is a live copy of some objects. They are shared: do not modify them.
type Mirror[T any] struct {
	store cache.Store
	mutex sync.Mutex
	err   error
}

// Watch starts to mirror the objects of a type.
func Watch[T any, P Object[T]](w *Watcher, options ...client.ListOption) *Mirror[T] {
	return startMirror[T](w, P(new(T)), options)
}

// WatchKind is Watch for a kind that has no Go type.
func WatchKind(w *Watcher, kind schema.GroupVersionKind, options ...client.ListOption) *Mirror[unstructured.Unstructured] {
	return startMirror[unstructured.Unstructured](w, Blank(kind), options)
}

// Items returns the objects, ordered by namespace and name.
func (m *Mirror[T]) Items() []*T {
	stored := m.store.List()
	slices.SortFunc(stored, func(a, b any) int {
		first, second := a.(client.Object), b.(client.Object)
		return cmp.Or(cmp.Compare(first.GetNamespace(), second.GetNamespace()), cmp.Compare(first.GetName(), second.GetName()))
	})
	items := make([]*T, len(stored))
	for i, item := range stored {
		items[i] = item.(*T)
	}
	return items
}

// Err says why the mirror has stopped for good: the user may not read the
// objects, or the cluster does not serve them. Other failures are retried.
func (m *Mirror[T]) Err() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.err
}

func startMirror[T any](w *Watcher, example client.Object, options []client.ListOption) *Mirror[T] {
	mirror := &Mirror[T]{store: cache.NewStore(cache.MetaNamespaceKeyFunc)}
	w.loading.Add(1)
	loaded := sync.OnceFunc(w.loading.Done)
	go func() {
		defer w.signal()
		defer loaded()
		err := w.reflect(example, options, signallingStore{Store: mirror.store, changed: w.signal, filled: loaded})
		mirror.mutex.Lock()
		defer mirror.mutex.Unlock()
		if err != nil {
			mirror.err = fmt.Errorf("watch %ss: %w", RefTo(example).Kind, err)
		}
	}()
	return mirror
}

// reflect keeps the store current until the context ends or retrying is pointless.
func (w *Watcher) reflect(example client.Object, options []client.ListOption, store cache.Store) error {
	empty, err := listFor(w.client.Scheme(), example)
	if err != nil {
		return err
	}
	reflector := cache.NewReflectorWithOptions(w.source(empty, options), example, store, cache.ReflectorOptions{})
	fresh := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: 6, Jitter: 0.2}
	for backoff := fresh; ; {
		began := time.Now()
		err := reflector.ListAndWatchWithContext(w.ctx)
		if apierrors.IsForbidden(err) || IsNotServed(err) {
			return err
		}
		// A proxy that cuts long requests must not leave the mirror stale for ever longer.
		if err == nil && time.Since(began) > backoff.Duration {
			backoff = fresh
		}
		select {
		case <-w.ctx.Done():
			return nil
		case <-time.After(backoff.Step()):
		}
	}
}

func (w *Watcher) source(empty client.ObjectList, options []client.ListOption) cache.ListerWatcher {
	with := func(raw metav1.ListOptions) []client.ListOption {
		return append([]client.ListOption{&client.ListOptions{Raw: &raw, Limit: raw.Limit, Continue: raw.Continue}}, options...)
	}
	return plainListWatch{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
			// A list served from a cache could predate the command's own writes.
			raw.ResourceVersion = ""
			list := empty.DeepCopyObject().(client.ObjectList)
			return list, w.client.List(ctx, list, with(raw)...)
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			return w.client.Watch(ctx, empty.DeepCopyObject().(client.ObjectList), with(raw)...)
		},
	}}
}

// plainListWatch opts out of streamed lists, which many clusters refuse.
type plainListWatch struct{ *cache.ListWatch }

func (plainListWatch) IsWatchListSemanticsUnSupported() bool { return true }

type signallingStore struct {
	cache.Store
	changed, filled func()
}

func (s signallingStore) Add(object any) error {
	defer s.changed()
	return s.Store.Add(object)
}

func (s signallingStore) Update(object any) error {
	defer s.changed()
	return s.Store.Update(object)
}

func (s signallingStore) Delete(object any) error {
	defer s.changed()
	return s.Store.Delete(object)
}

func (s signallingStore) Replace(objects []any, resourceVersion string) error {
	defer s.changed()
	defer s.filled()
	return s.Store.Replace(objects, resourceVersion)
}
