package kube

import (
	"bytes"
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sturdyClient ends with its context even while it discovers a kind, which
// controller-runtime does with no context at all. Watches, patches and
// deletions need no such care: they follow a read of the same kind.
type sturdyClient struct{ client.WithWatch }

// IsNamespaced reports whether objects of this one's kind live in namespaces.
func (c *Cluster) IsNamespaced(ctx context.Context, object runtime.Object) (bool, error) {
	mapping, err := discover(ctx, c, object)
	return err == nil && mapping.Scope == meta.RESTScopeNamespace, err
}

// discover leaves the kind in the client's mapper, where the request finds it.
func discover(ctx context.Context, c client.Client, object runtime.Object) (*meta.RESTMapping, error) {
	kind, err := c.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	if _, isObject := object.(client.Object); !isObject {
		kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	}
	lookUp := func() (*meta.RESTMapping, error) { return c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version) }
	return untilDone(ctx, lookUp, func(*meta.RESTMapping) {})
}

func (c sturdyClient) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if _, err := discover(ctx, c, object); err != nil {
		return err
	}
	return c.WithWatch.Get(ctx, key, object, options...)
}

func (c sturdyClient) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if _, err := discover(ctx, c, list); err != nil {
		return err
	}
	return c.WithWatch.List(ctx, list, options...)
}

func (c sturdyClient) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	if _, err := discover(ctx, c, object); err != nil {
		return err
	}
	return c.WithWatch.Create(ctx, object, options...)
}

// Patch repeats a patch that names no resource version. The API server does so
// itself, but gives up on a busy object.
func (c sturdyClient) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	data, err := patch.Data(object)
	if err != nil {
		return err
	}
	unconditional := !bytes.Contains(data, []byte(`"resourceVersion"`))
	return retry.OnError(retry.DefaultBackoff, func(err error) bool { return unconditional && apierrors.IsConflict(err) }, func() error {
		return c.WithWatch.Patch(ctx, object, patch, options...)
	})
}
