package kube

import (
	"context"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

const pageSize = 500

// Object is a pointer to the API type T.
type Object[T any] interface {
	*T
	client.Object
}

// Get reads one object. It returns nil, and no error, when there is none.
func Get[T any, P Object[T]](ctx context.Context, c client.Reader, namespace, name string) (*T, error) {
	object := new(T)
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, P(object)); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// List reads all objects of a type, page by page.
func List[T any, P Object[T]](ctx context.Context, c client.Client, options ...client.ListOption) ([]*T, error) {
	empty, err := listFor(c.Scheme(), P(new(T)))
	if err != nil {
		return nil, err
	}
	return listPages[T](ctx, c, empty, options)
}

// ListKind is List for a kind that has no Go type.
func ListKind(ctx context.Context, c client.Client, kind schema.GroupVersionKind, options ...client.ListOption) ([]*unstructured.Unstructured, error) {
	empty, err := listFor(c.Scheme(), Blank(kind))
	if err != nil {
		return nil, err
	}
	return listPages[unstructured.Unstructured](ctx, c, empty, options)
}

// Blank returns an object that has only its kind.
func Blank(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

// ObjectList returns the objects as a v1 List, which kubectl reads back.
func ObjectList(objects []*unstructured.Unstructured) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion("v1")
	list.SetKind("List")
	for _, object := range objects {
		list.Items = append(list.Items, *object)
	}
	return list
}

func listPages[T any](ctx context.Context, c client.Reader, empty client.ObjectList, options []client.ListOption) ([]*T, error) {
	var items []*T
	for token := ""; ; {
		page := empty.DeepCopyObject().(client.ObjectList)
		if err := c.List(ctx, page, append([]client.ListOption{client.Limit(pageSize), client.Continue(token)}, options...)...); err != nil {
			return nil, err
		}
		if err := meta.EachListItem(page, func(item runtime.Object) error {
			items = append(items, any(item).(*T))
			return nil
		}); err != nil {
			return nil, err
		}
		if token = page.GetContinue(); token == "" {
			return items, nil
		}
	}
}

func listFor(scheme *runtime.Scheme, example client.Object) (client.ObjectList, error) {
	kind, err := apiutil.GVKForObject(example, scheme)
	if err != nil {
		return nil, err
	}
	kind.Kind += "List"
	if _, untyped := example.(*unstructured.Unstructured); untyped {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		return list, nil
	}
	object, err := scheme.New(kind)
	if err != nil {
		return nil, err
	}
	list, ok := object.(client.ObjectList)
	if !ok {
		return nil, fmt.Errorf("%s is not a list", kind)
	}
	return list, nil
}

// IsNotServed reports whether a list or a watch failed because the cluster lacks the API.
func IsNotServed(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

// OriginalCSVs leaves out the copies that OLM puts into each watched namespace.
func OriginalCSVs() client.ListOption {
	absent, _ := labels.NewRequirement(v1alpha1.CopiedLabelKey, selection.DoesNotExist, nil)
	return client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*absent)}
}
