package kube

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Ref names an object in a message or a JSON document.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefTo returns the Ref of an object.
func RefTo(object client.Object) Ref {
	kind := object.GetObjectKind().GroupVersionKind().Kind
	if kind == "" {
		// The client clears the kind of typed objects, whose Go type is named after it.
		kind = reflect.TypeOf(object).Elem().Name()
	}
	return Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// String returns "Kind namespace/name".
func (r Ref) String() string {
	if r.Namespace == "" {
		return strings.TrimSpace(r.Kind + " " + r.Name)
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// IsLabelKey reports whether a key can be on an object. A selector for any other would be dropped, and so match everything.
func IsLabelKey(key string) bool { return len(validation.IsQualifiedName(key)) == 0 }
