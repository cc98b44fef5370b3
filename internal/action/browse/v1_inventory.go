package browse

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Holding is a package in one of OLM v1's catalogs.
type Holding struct {
	Package, Catalog, Provider string
	Channels                   []string
	// Version is set when each has a row of its own.
	Version string
}

// Inventory lists the packages by catalog and name, or only one, which need not exist.
// With versions, it lists each of a package's bundles, the highest first.
func (b *Browser) Inventory(ctx context.Context, name string, withVersions bool) ([]Holding, error) {
	detail := catalog.Outlines
	if withVersions {
		detail = catalog.Graphs
	}
	catalogs, err := b.read(ctx, name, detail)
	var rows []Holding
	for _, source := range catalogs {
		for _, each := range slices.Sorted(maps.Keys(source.Packages)) {
			if name != "" && each != name {
				continue
			}
			pkg := source.Packages[each]
			row := Holding{Package: each, Catalog: source.String(), Provider: pkg.Provider}
			for _, channel := range pkg.Channels {
				row.Channels = append(row.Channels, channel.Name)
			}
			if !withVersions {
				rows = append(rows, row)
				continue
			}
			for _, row.Version = range versionsOf(pkg) {
				rows = append(rows, row)
			}
		}
	}
	return rows, err
}

func versionsOf(pkg *catalog.Package) []string {
	var entries []graph.Entry
	for _, bundle := range pkg.Bundles {
		entries = append(entries, graph.Entry{Name: bundle.Name, Version: bundle.Version})
	}
	slices.SortFunc(entries, highestFirst)
	return graph.Versions(entries)
}

// Documents visits the documents behind an Inventory, catalog by catalog.
func (b *Browser) Documents(ctx context.Context, name string, visit func(json.RawMessage) error) error {
	catalogs, err := b.read(ctx, name, catalog.Outlines)
	if err != nil {
		return err
	}
	for _, source := range catalogs {
		if source.IsUnread() {
			continue
		}
		if err := source.Documents(name, func(document json.RawMessage) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return visit(document)
		}); err != nil {
			return err
		}
	}
	return nil
}
