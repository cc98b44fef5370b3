package browse

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Channel is one channel of a package in one catalog.
type Channel struct {
	Package string `json:"package"`
	Source
	Channel string `json:"channel"`
	// Default is, under OLM v1, whether the head is what an install gets without naming a channel.
	Default bool `json:"default"`
	// LatestCSV is the channel's head.
	LatestCSV string `json:"latestCSV"`
	// Deprecation is the publisher's message about the channel or its package.
	Deprecation string `json:"deprecation,omitempty"`
	// Created is when the catalog was added to the cluster.
	Created time.Time `json:"created,omitzero"`

	entries []graph.Entry
}

// Version is one entry of a channel.
type Version struct {
	Package string `json:"package"`
	Source
	Channel string `json:"channel"`
	Version string `json:"version"`
	CSV     string `json:"csv"`
	Head    bool   `json:"head"`
	// Deprecation is the publisher's message about the bundle, or else its channel or package.
	Deprecation string `json:"deprecation,omitempty"`
}

// Channels lists the channels of a package, or of all if it is empty, by package, catalog and name.
func (b *Browser) Channels(ctx context.Context, pkg string) ([]Channel, error) {
	return b.channels(ctx, pkg, catalog.Outlines)
}

func (b *Browser) channels(ctx context.Context, name string, detail catalog.Detail) ([]Channel, error) {
	catalogs, err := b.offering(ctx, name, detail)
	var rows []Channel
	for _, each := range catalogs {
		source := sourceOf(each, catalogs)
		for _, pkg := range each.Packages {
			if name != "" && pkg.Name != name {
				continue
			}
			featured := b.featured(pkg)
			for _, channel := range pkg.Channels {
				rows = append(rows, Channel{
					Package: pkg.Name, Source: source, Channel: channel.Name,
					Default:   channel.Name == pkg.DefaultChannel || (b.V1 && featured != "" && pkg.Heads[channel.Name] == featured),
					LatestCSV: pkg.Heads[channel.Name], Deprecation: cmp.Or(channel.Deprecation, pkg.Deprecation),
					Created: each.Created.UTC(), entries: channel.Entries,
				})
			}
		}
	}
	// Catalogs and channels come in order.
	slices.SortStableFunc(rows, func(a, b Channel) int { return cmp.Compare(a.Package, b.Package) })
	return rows, err
}

// Versions lists the entries of each of the Channels, the highest version first.
func (b *Browser) Versions(ctx context.Context, pkg string) ([]Version, error) {
	channels, err := b.channels(ctx, pkg, catalog.Graphs)
	var rows []Version
	for _, channel := range channels {
		for _, entry := range slices.SortedFunc(slices.Values(channel.entries), highestFirst) {
			rows = append(rows, Version{
				Package: channel.Package, Source: channel.Source, Channel: channel.Channel,
				Version: entry.Version.String(), CSV: entry.Name, Head: entry.Name == channel.LatestCSV,
				Deprecation: cmp.Or(deprecationOf(entry), channel.Deprecation),
			})
		}
	}
	return rows, err
}

func highestFirst(a, b graph.Entry) int {
	return cmp.Or(b.Version.Compare(a.Version), cmp.Compare(b.Name, a.Name))
}

func deprecationOf(entry graph.Entry) string {
	if entry.Barred {
		return cmp.Or(entry.Deprecation, "OLM no longer installs it")
	}
	return entry.Deprecation
}
