package olmv1

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// CatalogKind is the kind of a ClusterCatalog.
var CatalogKind = ocv1.GroupVersion.WithKind(olm.ClusterCatalogKind)

var errCatalogMissing = errors.New("there is no catalog")

// StoredCatalog is a ClusterCatalog as it was read.
type StoredCatalog struct {
	*ocv1.ClusterCatalog
	// Raw also has the fields of other API releases.
	Raw *unstructured.Unstructured
}

// GetCatalogs returns the catalog of a name, or else all, as far as they match
// the selector. Those that OLM prefers come first.
func GetCatalogs(ctx context.Context, c client.Client, name string, selector labels.Selector) ([]StoredCatalog, error) {
	if name != "" {
		stored, err := catalogNamed(ctx, c, name)
		if err != nil || !selector.Matches(labels.Set(stored.Labels)) {
			return nil, err
		}
		return []StoredCatalog{stored}, nil
	}
	objects, err := kube.ListKind(ctx, c, CatalogKind, client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return nil, fmt.Errorf("list ClusterCatalogs: %w", err)
	}
	catalogs := make([]StoredCatalog, len(objects))
	for i, object := range objects {
		if catalogs[i], err = catalogFrom(object); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(catalogs, func(a, b StoredCatalog) int {
		return cmp.Or(cmp.Compare(a.Spec.AvailabilityMode, b.Spec.AvailabilityMode), cmp.Compare(b.Spec.Priority, a.Spec.Priority), cmp.Compare(a.Name, b.Name))
	})
	return catalogs, nil
}

// Troubles returns a warning if catalogd reports that the catalog does not load.
func (c StoredCatalog) Troubles() []check.Finding {
	var warnings []check.Finding
	for _, fault := range diagnose.OfCatalog(c.ClusterCatalog) {
		if fault.Patience > 0 {
			fault.Severity = check.Warning
			warnings = append(warnings, fault.Finding)
		}
	}
	return warnings
}

func catalogNamed(ctx context.Context, c client.Client, name string) (StoredCatalog, error) {
	object := kube.Blank(CatalogKind)
	switch err := c.Get(ctx, client.ObjectKey{Name: name}, object); {
	case err == nil:
		return catalogFrom(object)
	case !apierrors.IsNotFound(err):
		return StoredCatalog{}, fmt.Errorf("get ClusterCatalog %s: %w", name, err)
	}
	// Only a list tells a missing object from a missing API. Whoever may not list gets no suggestion.
	all, err := GetCatalogs(ctx, c, "", labels.Everything())
	if kube.IsNotServed(err) {
		return StoredCatalog{}, err
	}
	var names []string
	for _, other := range all {
		names = append(names, other.Name)
	}
	return StoredCatalog{}, advice.Errorf("%w %q", errCatalogMissing, name).Detail(advice.DidYouMean(name, names)).
		Try("See which catalogs there are.", advice.Plugin("olmv1", "get", "catalogs"))
}

func catalogFrom(object *unstructured.Unstructured) (StoredCatalog, error) {
	stored := StoredCatalog{ClusterCatalog: &ocv1.ClusterCatalog{}, Raw: object}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, stored.ClusterCatalog); err != nil {
		return stored, fmt.Errorf("read ClusterCatalog %s: %w", object.GetName(), err)
	}
	object.SetManagedFields(nil)
	return stored, nil
}
