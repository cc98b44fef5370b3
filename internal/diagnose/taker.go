package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// readLimit keeps one input that hangs, such as an aggregated API, from holding up the others.
const readLimit = time.Minute

func newSnapshot(namespace string) *Snapshot {
	return &Snapshot{Taken: time.Now().UTC().Truncate(time.Second), Namespace: olm.Namespace{Name: namespace}, Unread: map[Input]string{}}
}

// A taker fills a snapshot. Its reads run side by side, each into a field of its own.
type taker struct {
	*Snapshot
	client  client.Client
	in      client.InNamespace
	reading sync.WaitGroup
	mutex   sync.Mutex
}

// read starts a read, and records its failure under the input.
func (t *taker) read(ctx context.Context, input Input, read func(context.Context) error) {
	t.reading.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, readLimit)
		defer cancel()
		err := read(ctx)
		t.mutex.Lock()
		defer t.mutex.Unlock()
		switch {
		case err == nil:
		case apierrors.IsForbidden(err):
			t.Unread[input] = fmt.Sprintf("you may not read %s", input)
		default:
			t.Unread[input] = fmt.Sprintf("cannot read %s: %v", input, err)
		}
	})
}

// listInto returns a read that appends the objects of a type, each trimmed.
func listInto[T any, P kube.Object[T]](c client.Client, target *[]*T, trim func(*T) *T, options ...client.ListOption) func(context.Context) error {
	return func(ctx context.Context) error {
		objects, err := kube.List[T, P](ctx, c, options...)
		*target = append(*target, mapped(objects, trim)...)
		return err
	}
}

// listAs reads a kind into a struct with just the fields of interest.
func listAs[T any](ctx context.Context, c client.Client, kind schema.GroupVersionKind, options ...client.ListOption) ([]T, error) {
	objects, err := kube.ListKind(ctx, c, kind, options...)
	items := make([]T, len(objects))
	for i, object := range objects {
		err = cmp.Or(err, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &items[i]))
	}
	return items, err
}

func listMetadata(ctx context.Context, c client.Client, kind schema.GroupVersionKind, options ...client.ListOption) ([]metav1.PartialObjectMetadata, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind)
	err := c.List(ctx, list, options...)
	return list.Items, err
}

var unfinished = client.MatchingFieldsSelector{Selector: fields.OneTermNotEqualSelector("status.phase", string(corev1.PodSucceeded))}

// labelled takes a constant selector.
func labelled(selector string) client.ListOption {
	parsed, _ := labels.Parse(selector)
	return client.MatchingLabelsSelector{Selector: parsed}
}

func unlessForbidden(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
