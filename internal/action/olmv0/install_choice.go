package olmv0

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// choice is the bundle that an install settles on.
type choice struct {
	catalog *catalog.Catalog
	pkg     *catalog.Package
	channel graph.Channel
	entry   graph.Entry
	// csv is nil when the catalog does not reveal it.
	csv *v1alpha1.ClusterServiceVersion
}

func (c choice) traits() olm.Traits { return c.pkg.Bundles[c.entry.Name].Traits }

func chooseBundle(ctx context.Context, source *catalog.Catalog, name, channel string, selector graph.Selector) (choice, error) {
	chosen := choice{catalog: source}
	var err error
	if chosen.pkg, err = source.Package(name); err != nil {
		return chosen, err
	}
	if chosen.channel, chosen.entry, err = source.Select(chosen.pkg, channel, selector); err != nil {
		return chosen, explainChoice(err, chosen.pkg.Package, selector)
	}
	if chosen.csv, err = source.CSV(ctx, chosen.pkg, chosen.entry.Name); errors.Is(err, catalog.ErrNoCSV) {
		return chosen, nil
	}
	return chosen, err
}

// explainChoice lists what could have been typed instead.
func explainChoice(err error, pkg graph.Package, selector graph.Selector) error {
	explained := catalog.ExplainChoice(err, pkg, selector)
	if errors.As(err, new(*graph.NotFoundError)) {
		explained.Try("list-available --all-versions shows every version, with its channel.")
	}
	return explained
}

// chooseCatalog returns the catalog to install from: the named one, or the best that offers the package.
func chooseCatalog(ctx context.Context, reader *catalog.Reader, state olm.Namespace, pkg string, named catalog.Ref) (*catalog.Catalog, error) {
	offers, err := reader.Offers(ctx, state.Name, pkg)
	if err != nil && named.Namespace == "" {
		return nil, advice.Errorf("cannot find out which catalogs offer %q: %w", pkg, err).
			Try("Name the catalog with --catalog NAMESPACE/NAME, which works without the package server.")
	}
	if err != nil {
		return reader.Open(ctx, named, state.Name)
	}
	matching := slices.DeleteFunc(usable(state, offers), func(offer catalog.Offer) bool { return !catalog.IsNamed(offer.Ref, named) })
	if len(matching) == 0 {
		return unlistedCatalog(ctx, reader, state, pkg, named)
	}
	best, err := catalog.Best(pkg, matching)
	if err != nil {
		return nil, err
	}
	return reader.Open(ctx, best, state.Name)
}

// unlistedCatalog handles a package that no PackageManifest offers here. The
// package server lags behind a new catalog, so one that was named is asked itself.
func unlistedCatalog(ctx context.Context, reader *catalog.Reader, state olm.Namespace, pkg string, named catalog.Ref) (*catalog.Catalog, error) {
	visible, err := reader.Offers(ctx, state.Name, "")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, offer := range usable(state, visible) {
		names = append(names, offer.Ref.String())
		if named.Name != "" && catalog.IsNamed(offer.Ref, named) {
			return reader.Open(ctx, offer.Ref, state.Name)
		}
	}
	if named.Name == "" {
		return nil, unknownPackage(ctx, reader, state.Name, pkg, names)
	}
	unseen := advice.Errorf("namespace %q sees no ready catalog %q", state.Name, named.Name).Detail(advice.List("catalogs", names))
	if named.Namespace == "" || named.Namespace == state.Name {
		opened, err := reader.Open(ctx, catalog.Ref{Namespace: state.Name, Name: named.Name}, state.Name)
		if err == nil {
			return opened, nil
		}
		unseen.Detail(err.Error())
	}
	return nil, unseen.Try("A namespace sees its own catalogs and those of OLM's global catalog namespace.", advice.Plugin("catalog", "list", "-A"))
}

func unknownPackage(ctx context.Context, reader *catalog.Reader, namespace, pkg string, catalogs []string) error {
	unknown := advice.Errorf("no catalog offers package %q to namespace %q", pkg, namespace)
	// These only improve the message, so they may fail.
	names, _ := reader.PackageNames(ctx, namespace)
	elsewhere, _ := reader.Offers(ctx, "", pkg)
	for _, offer := range elsewhere {
		unknown.Detail(fmt.Sprintf("catalog %s has it, but OLM does not use that catalog in this namespace", offer.Ref))
	}
	if len(elsewhere) == 0 {
		unknown.Detail(advice.DidYouMean(pkg, names), advice.List("packages", names))
	}
	return unknown.Detail(advice.List("catalogs", catalogs)).Try("Look for it by what it does.", advice.Plugin("search", pkg, "-n", namespace))
}

func warnIfUncharted(source *catalog.Catalog) []check.Finding {
	if source.Uncharted == "" {
		return nil
	}
	finding := check.Warnf(check.CodeCatalog, "working without the catalog's upgrade graph")
	finding.Evidence = []string{source.Uncharted}
	return []check.Finding{finding}
}
