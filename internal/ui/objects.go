package ui

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// ObjectName returns kind.group/name, as kubectl's -o name does.
func ObjectName(object *unstructured.Unstructured) string {
	return strings.ToLower(object.GroupVersionKind().GroupKind().String()) + "/" + object.GetName()
}

// Manifests prints objects as one would keep them in Git: with no status and
// no empty fields that Go's types add. YAML gets a document each, JSON a List.
func (u *UI) Manifests(format Format, manifests []client.Object) error {
	var objects []*unstructured.Unstructured
	for _, manifest := range manifests {
		object, err := tidy(manifest)
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	switch {
	case format.IsName():
		for _, object := range objects {
			u.Result(ObjectName(object))
		}
		return nil
	case format.name != "yaml":
		return u.Document(format, kube.ObjectList(objects))
	}
	for i, object := range objects {
		if i > 0 {
			u.Result("---")
		}
		if err := u.Document(format, object); err != nil {
			return err
		}
	}
	return nil
}

// Manifest is Manifests for one object, without the List.
func (u *UI) Manifest(format Format, manifest client.Object) error {
	object, err := tidy(manifest)
	if err != nil {
		return err
	}
	return u.Document(format, object)
}

func tidy(manifest client.Object) (*unstructured.Unstructured, error) {
	if untyped, ok := manifest.(*unstructured.Unstructured); ok {
		return untyped, nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(manifest)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	if spec, _, _ := unstructured.NestedMap(fields, "spec"); len(spec) == 0 {
		delete(fields, "spec")
	}
	return &unstructured.Unstructured{Object: fields}, nil
}
