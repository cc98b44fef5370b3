package browse

import (
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// DescribeV1 describes the version that OLM v1 would install under a filter.
func (b *Browser) DescribeV1(ctx context.Context, name string, filter graph.Filter) (*Description, error) {
	source, pkg, err := b.preferred(ctx, name, filter, graph.Entry{})
	if err != nil {
		return nil, err
	}
	entry := pkg.Choices(filter, graph.Entry{})[0]
	holding := slices.DeleteFunc(slices.Clone(pkg.Channels), func(c graph.Channel) bool {
		_, has := c.Entry(entry.Name)
		return !has || (len(filter.Channels) > 0 && !slices.Contains(filter.Channels, c.Name))
	})
	current := slices.IndexFunc(holding, func(c graph.Channel) bool { return c.Deprecation == "" })
	d, err := b.describe(ctx, source, pkg, holding[max(current, 0)], entry)
	if err != nil {
		return nil, err
	}
	for _, refusal := range check.NoDependencies(pkg.Bundles[entry.Name].Traits) {
		b.note(check.Warnf(refusal.Code, "%s", refusal.Summary))
	}
	if len(d.InstallModes) > 0 && !slices.Contains(d.InstallModes, v1alpha1.InstallModeTypeAllNamespaces) {
		b.note(check.Warnf(check.CodeInstallMode, "%s cannot watch all namespaces, so OLM v1 refuses it unless the cluster lets an extension watch one", entry.Name))
	}
	return d, nil
}

// preferred returns a package from the catalog that OLM v1 would choose. Some bundle of it passes the filter.
func (b *Browser) preferred(ctx context.Context, name string, filter graph.Filter, installed graph.Entry) (*catalog.Catalog, *catalog.Package, error) {
	catalogs, err := b.offering(ctx, name, catalog.Graphs)
	if err != nil {
		return nil, nil, err
	}
	source, err := catalog.Preferred(catalogs, name, filter, installed)
	if source == nil && err == nil {
		source, err = catalog.Preferred(catalogs, name, filter, graph.Entry{})
	}
	switch {
	case err != nil:
		return nil, nil, err
	case source == nil:
		return nil, nil, catalog.NoMatch(catalogs, name, filter)
	}
	pkg := source.Packages[name]
	for _, channel := range filter.Channels {
		if _, err := pkg.Channel(channel); err != nil {
			b.note(check.Warnf(codeCatalog, "%v in catalog %s", err, source))
		}
	}
	return source, pkg, nil
}
