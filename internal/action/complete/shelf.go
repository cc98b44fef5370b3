package complete

import (
	"context"
	"maps"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// A Shelf completes what the catalogs of one version of OLM offer, or those of --from-catalog.
type Shelf struct {
	name string
	read func(context.Context, *kube.Cluster, Line, catalog.Query) ([]*catalog.Catalog, error)
}

// Packages asks nothing of the cluster while its last answer is recent and continues the word.
func (s Shelf) Packages(ctx context.Context, line Line) ([]string, error) {
	line.Package = ""
	if line.FromCatalog != "" {
		catalogs, err := s.catalogs(ctx, line, catalog.Outlines)
		return packageNames(catalogs), err
	}
	cluster, err := line.Connection.Connect()
	if err != nil {
		return nil, err
	}
	recent := catalog.Recent(cluster.CacheDir, s.name, cluster.Identity(), line.namespace(cluster), line.Catalog.String(), line.CatalogSelector)
	if names := recent.Load(); len(line.continuations(names)) > 0 {
		return names, nil
	}
	catalogs, err := s.read(ctx, cluster, line, catalog.Query{Catalog: line.Catalog})
	if err != nil {
		return nil, err
	}
	names := packageNames(catalogs)
	recent.Store(names)
	return names, nil
}

func packageNames(catalogs []*catalog.Catalog) []string {
	var names []string
	for _, source := range catalogs {
		names = slices.AppendSeq(names, maps.Keys(source.Packages))
	}
	slices.Sort(names)
	return names
}

// Channels completes the channels of the line's package.
func (s Shelf) Channels(ctx context.Context, line Line) ([]string, error) {
	channels, err := s.channels(ctx, line, catalog.Outlines)
	return each(channels, func(channel graph.Channel) string { return channel.Name }), err
}

// Versions completes the versions in the line's channels, or in all, the highest first.
func (s Shelf) Versions(ctx context.Context, line Line) ([]string, error) {
	return s.versionsAbove(ctx, line, graph.Entry{})
}

func (s Shelf) versionsAbove(ctx context.Context, line Line, installed graph.Entry) ([]string, error) {
	channels, err := s.channels(ctx, line, catalog.Graphs)
	var entries []graph.Entry
	for _, channel := range channels {
		if len(line.Channels) == 0 || slices.Contains(line.Channels, channel.Name) {
			entries = append(entries, channel.Entries...)
		}
	}
	entries = slices.DeleteFunc(entries, func(entry graph.Entry) bool {
		return entry.Barred || entry.Name == installed.Name || (installed.Name != "" && entry.Version.LT(installed.Version))
	})
	slices.SortStableFunc(entries, func(a, b graph.Entry) int { return b.Version.Compare(a.Version) })
	return each(entries, func(entry graph.Entry) string { return entry.Version.String() }), err
}

// Kinds completes the kinds that the heads of the line's channels own.
func (s Shelf) Kinds(ctx context.Context, line Line) ([]string, error) {
	catalogs, err := s.offering(ctx, line, catalog.Descriptions)
	var kinds []string
	for _, source := range catalogs {
		pkg := source.Packages[line.Package]
		for channel, head := range pkg.Heads {
			if len(line.Channels) > 0 && !slices.Contains(line.Channels, channel) {
				continue
			}
			if csv, err := source.CSV(ctx, pkg, head); err == nil {
				kinds = append(kinds, each(operand.Described(csv), func(owned operand.Type) string { return owned.Kind.Kind })...)
			}
		}
	}
	slices.Sort(kinds)
	return kinds, err
}

func (s Shelf) channels(ctx context.Context, line Line, detail catalog.Detail) ([]graph.Channel, error) {
	catalogs, err := s.offering(ctx, line, detail)
	var channels []graph.Channel
	for _, source := range catalogs {
		channels = append(channels, source.Packages[line.Package].PreferredChannels()...)
	}
	return channels, err
}

// offering returns the catalogs that have the line's package, and none before it is typed.
func (s Shelf) offering(ctx context.Context, line Line, detail catalog.Detail) ([]*catalog.Catalog, error) {
	if line.Package == "" {
		return nil, nil
	}
	catalogs, err := s.catalogs(ctx, line, detail)
	return slices.DeleteFunc(catalogs, func(source *catalog.Catalog) bool { return source.Packages[line.Package] == nil }), err
}

func (s Shelf) catalogs(ctx context.Context, line Line, detail catalog.Detail) ([]*catalog.Catalog, error) {
	query := catalog.Query{Catalog: line.Catalog, Package: line.Package, Detail: detail}
	if line.FromCatalog != "" {
		library, err := catalog.OpenFiles(ctx, line.FromCatalog, line.Connection.CatalogCacheDir())
		if err != nil {
			return nil, err
		}
		return library.Read(ctx, query)
	}
	cluster, err := line.Connection.Connect()
	if err != nil {
		return nil, err
	}
	return s.read(ctx, cluster, line, query)
}
