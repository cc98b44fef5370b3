// Package catalog reads what catalogs offer into one model, whatever the source.
//
// The v0_ files read a CatalogSource, from its pod or else from PackageManifests.
// The v1_ files read a ClusterCatalog from catalogd, and the fbc_ files a
// file-based catalog, which is in a directory or an image. Each is a [Library].
package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Catalog is the content of one catalog.
type Catalog struct {
	// Ref has no namespace for a directory or an image, whose location is its name.
	Ref Ref
	Origin
	Packages map[string]*Package
	// Uncharted says why the edges and dependencies are unknown, or is empty.
	// Channels then list their entries, and nothing joins them.
	Uncharted string
	// Faults are what is wrong with the catalog. Packages has all that could be read regardless.
	Faults []Fault

	csvs csvSource
}

// Origin is what a CatalogSource says about its catalog.
type Origin struct {
	DisplayName, Publisher string
	Created                time.Time
	// Priority is nil when the user may not read the CatalogSource.
	Priority *int
}

// Fault is one thing that is wrong with a catalog.
type Fault struct {
	// File and Package say where, as far as that is known.
	File, Package string
	Problem       string
}

// String returns NAMESPACE/NAME, or the location of a directory or an image.
func (c *Catalog) String() string { return nameOf(c.Ref) }

// IsUnread reports whether the catalog stands for one that could not be read. Its faults say why.
func (c *Catalog) IsUnread() bool { return c.csvs == nil }

// Title returns the display name, or else the name.
func (c *Catalog) Title() string { return cmp.Or(strings.TrimSpace(c.DisplayName), c.Ref.Name) }

// Package is a channel graph with the facts about each bundle.
type Package struct {
	graph.Package
	// Heads holds the name of each channel's head, which even an uncharted catalog knows.
	Heads   map[string]string `json:"heads"`
	Bundles map[string]Bundle `json:"bundles"`
	// Provider is known only of a ClusterCatalog's packages.
	Provider string `json:"-"`
}

// Bundle is one release of a package.
type Bundle struct {
	olm.Traits
	Image string `json:"image,omitempty"`
}

type csvSource interface {
	csv(ctx context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error)
}

// ErrNoCSV says that the catalog does not reveal a bundle's CSV. SQLite indexes
// and PackageManifests describe only channel heads.
var ErrNoCSV = errors.New("the catalog describes only the heads of its channels")

// Package returns the package of that name.
func (c *Catalog) Package(name string) (*Package, error) {
	if pkg, ok := c.Packages[name]; ok {
		return pkg, nil
	}
	return nil, advice.Errorf("catalog %s has no package %q", c, name).
		Detail(advice.DidYouMean(name, slices.Sorted(maps.Keys(c.Packages))))
}

// CSV returns a bundle's CSV as far as the catalog keeps it: install modes,
// APIs and annotations, but often no deployments or permissions.
func (c *Catalog) CSV(ctx context.Context, pkg *Package, name string) (*v1alpha1.ClusterServiceVersion, error) {
	return c.csvs.csv(ctx, pkg, name)
}

// Head is Select with no version, for an outline: it adds the head's bundle to the
// package with one call, where the graphs take a whole catalog's stream. It
// reports false if only the graphs can tell.
func (c *Catalog) Head(ctx context.Context, pkg *Package, channelName string) (graph.Channel, graph.Entry, bool) {
	served, direct := c.csvs.(*server)
	channel, err := pkg.Channel(cmp.Or(channelName, pkg.DefaultChannel))
	if !direct || err != nil {
		return channel, graph.Entry{}, false
	}
	head, err := served.bundle(ctx, pkg, pkg.Heads[channel.Name])
	if err != nil || head.Bundle.Barred {
		return channel, graph.Entry{}, false
	}
	pkg.Bundles[head.Bundle.Name] = head.Bundle
	return channel, graph.Entry{Name: head.Bundle.Name, Version: head.Bundle.Version, Deprecation: head.Deprecation}, true
}

// Select returns the bundle that a first install should get, as graph.Package.Select does.
func (c *Catalog) Select(pkg *Package, channel string, selector graph.Selector) (graph.Channel, graph.Entry, error) {
	if c.Uncharted == "" {
		return pkg.Select(channel, selector)
	}
	// Without edges only the heads are known. Letting each skip the rest says just that.
	headed := pkg.Package
	headed.Channels = slices.Clone(headed.Channels)
	for i, each := range headed.Channels {
		entries := slices.Clone(each.Entries)
		head := slices.IndexFunc(entries, func(e graph.Entry) bool { return e.Name == pkg.Heads[each.Name] })
		for j, entry := range each.Entries {
			if head >= 0 && j != head {
				entries[head].Skips = append(entries[head].Skips, entry.Name)
			}
		}
		headed.Channels[i].Entries = entries
	}
	return headed.Select(channel, selector)
}

func newPackage(name string) *Package {
	return &Package{Package: graph.Package{Name: name}, Heads: map[string]string{}, Bundles: map[string]Bundle{}}
}

// channel returns the channel of that name, adding it if it is new.
func (p *Package) channel(name string) *graph.Channel {
	i, found := slices.BinarySearchFunc(p.Channels, name, func(c graph.Channel, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		p.Channels = slices.Insert(p.Channels, i, graph.Channel{Name: name})
	}
	return &p.Channels[i]
}
