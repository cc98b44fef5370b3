package olmv1

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// A shelf is one package as each of an extension's catalogs offers it.
type shelf struct {
	pkg    string
	offers []offer
}

type offer struct {
	*catalog.Package
	source   *catalog.Catalog
	priority int32
}

// unreadableError says that the plugin cannot see what OLM may well see.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

func isUnreadable(ctx context.Context, err error) bool {
	return ctx.Err() == nil && errors.As(err, new(unreadableError))
}

func readShelf(ctx context.Context, catalogd *catalog.Catalogd, catalogs []*ocv1.ClusterCatalog, extension *ocv1.ClusterExtension) (shelf, error) {
	found := shelf{pkg: olm.PackageOf(extension)}
	selector, err := olm.CatalogSelectorOf(extension)
	if err != nil {
		return found, err
	}
	selected, err := selectCatalogs(catalogs, selector)
	if err != nil {
		return found, err
	}
	contents := make([]*catalog.Catalog, len(selected))
	var reads errgroup.Group
	for i, each := range selected {
		reads.Go(func() (err error) {
			contents[i], err = catalogd.Open(ctx, each, found.pkg)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return found, unreadableError{err}
	}
	var names []string
	for i, content := range contents {
		names = append(names, selected[i].Name)
		if pkg := content.Packages[found.pkg]; pkg != nil {
			found.offers = append(found.offers, offer{Package: pkg, source: content, priority: selected[i].Spec.Priority})
		}
	}
	if len(found.offers) > 0 {
		return found, nil
	}
	return found, advice.Errorf("no catalog offers package %q", found.pkg).
		Detail(advice.DidYouMean(found.pkg, packageNames(ctx, catalogd, selector)), advice.List("catalogs", names)).
		Try("Look for it by what it does.", advice.Plugin("olmv1", "search", found.pkg))
}

// packageNames serves a suggestion, which an error can do without.
func packageNames(ctx context.Context, catalogd *catalog.Catalogd, selector labels.Selector) (names []string) {
	outlines, _ := catalogd.In(selector).Read(ctx, catalog.Query{})
	for _, outline := range outlines {
		names = append(names, slices.Sorted(maps.Keys(outline.Packages))...)
	}
	return names
}

// selectCatalogs returns the catalogs that OLM consults. Like OLM, it fails if any of them is not serving.
func selectCatalogs(all []*ocv1.ClusterCatalog, selector labels.Selector) ([]*ocv1.ClusterCatalog, error) {
	var selected []*ocv1.ClusterCatalog
	var passedOver []string
	for _, each := range all {
		switch {
		case !selector.Matches(labels.Set(each.Labels)):
			passedOver = append(passedOver, each.Name)
		case !olm.IsEnabled(each):
			passedOver = append(passedOver, each.Name+" (switched off)")
		case !olm.IsServing(each):
			return nil, blockedBy(each)
		default:
			selected = append(selected, each)
		}
	}
	switch {
	case len(selected) > 0:
		return selected, nil
	case len(all) == 0:
		return nil, advice.Errorf("the cluster has no ClusterCatalog").Try("Add one.", advice.Plugin("olmv1", "create", "catalog", "NAME", "IMAGE"))
	default:
		return nil, advice.Errorf("no available catalog matches the selector %q", selector).Detail(advice.List("catalogs", passedOver)).
			Try("See their labels and their state.", advice.Kubectl("get", "clustercatalogs", "--show-labels"))
	}
}

func blockedBy(broken *ocv1.ClusterCatalog) error {
	failure := advice.Errorf("catalog %q is not serving, and OLM v1 resolves nothing while it has to consult it", broken.Name)
	if progressing := meta.FindStatusCondition(broken.Status.Conditions, ocv1.TypeProgressing); progressing != nil {
		failure.Detail(progressing.Message)
	} else {
		failure.Detail("catalogd has not loaded it yet")
	}
	return failure.
		Try(fmt.Sprintf("To pass it over, add --catalog-selector '%s!=%s'", ocv1.MetadataNameLabel, broken.Name)).
		Try("Or switch it off for everyone.", advice.Plugin("olmv1", "update", "catalog", broken.Name, "--available", "false"))
}
