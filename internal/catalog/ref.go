package catalog

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// Ref names a CatalogSource, or with no namespace a ClusterCatalog.
type Ref = types.NamespacedName

// ParseRef reads [NAMESPACE/]NAME.
func ParseRef(text string) (Ref, error) {
	parts := strings.Split(strings.TrimSpace(text), "/")
	switch {
	case len(parts) > 2 || slices.Contains(parts, ""):
		return Ref{}, fmt.Errorf("%q is not a catalog: write NAME or NAMESPACE/NAME", text)
	case len(parts) == 1:
		return Ref{Name: parts[0]}, nil
	default:
		return Ref{Namespace: parts[0], Name: parts[1]}, nil
	}
}

func nameOf(ref Ref) string {
	if ref.Namespace == "" {
		return ref.Name
	}
	return ref.String()
}

// IsNamed reports whether a catalog is the one that a user named, with or
// without its namespace. Naming none matches all.
func IsNamed(ref, named Ref) bool {
	return named.Name == "" || (ref.Name == named.Name && (named.Namespace == "" || ref.Namespace == named.Namespace))
}
