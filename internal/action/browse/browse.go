// Package browse answers questions about what catalogs offer. It works on any
// catalog.Library, so it needs no cluster.
package browse

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

const (
	codeCatalog    check.Code = "catalog"
	codeDeprecated check.Code = "deprecated"
	codeMetadata   check.Code = "metadata"
	codePath       check.Code = "upgrade-path"
)

// A Browser looks at a library, and collects what its user should know on the way.
type Browser struct {
	Library catalog.Library
	// V1 selects the rules of OLM v1.
	V1 bool
	// Catalog narrows the library to the catalogs of that name, unless it is empty.
	Catalog catalog.Ref
	// Flags make a suggested command look at the same library.
	Flags []string
	// Findings matter also when a question fails: they often say why.
	Findings []check.Finding
}

func (b *Browser) note(findings ...check.Finding) { b.Findings = append(b.Findings, findings...) }

// read returns the catalogs, and notes their faults.
func (b *Browser) read(ctx context.Context, pkg string, detail catalog.Detail) ([]*catalog.Catalog, error) {
	catalogs, err := b.Library.Read(ctx, catalog.Query{Catalog: b.Catalog, Package: pkg, Detail: detail})
	if err != nil {
		return nil, err
	}
	for _, each := range catalogs {
		if len(catalogs) == 1 && b.Catalog.Name != "" && each.IsUnread() {
			return nil, advice.Errorf("%s", each.Faults[0].Problem).Try("See its state.", advice.Plugin("catalog", "list", "-n", each.Ref.Namespace))
		}
		b.note(faultsOf(each)...)
	}
	return catalogs, nil
}

// offering returns the catalogs that offer a package, of which there must be one, or all if it is empty.
func (b *Browser) offering(ctx context.Context, pkg string, detail catalog.Detail) ([]*catalog.Catalog, error) {
	catalogs, err := b.read(ctx, pkg, detail)
	if pkg == "" || err != nil {
		return catalogs, err
	}
	if catalogs = slices.DeleteFunc(catalogs, func(c *catalog.Catalog) bool { return c.Packages[pkg] == nil }); len(catalogs) == 0 {
		return nil, b.unknown(ctx, pkg)
	}
	return catalogs, nil
}

func (b *Browser) unknown(ctx context.Context, pkg string) error {
	// These only improve the message, so they may fail.
	catalogs, _ := b.Library.Read(ctx, catalog.Query{Catalog: b.Catalog})
	var names, sources []string
	for _, each := range catalogs {
		names, sources = slices.AppendSeq(names, maps.Keys(each.Packages)), append(sources, each.String())
	}
	slices.Sort(names)
	return advice.Errorf("no catalog offers package %q", pkg).
		Detail(advice.DidYouMean(pkg, names), advice.List("catalogs", sources)).
		Try("Look for it by what it does.", b.suggest("search", pkg))
}

// one returns the outline of the preferred catalog if that offers a package, or else of the one that install would choose.
func (b *Browser) one(ctx context.Context, name, preferred string) (*catalog.Catalog, error) {
	catalogs, err := b.offering(ctx, name, catalog.Outlines)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(catalogs, func(c *catalog.Catalog) bool { return c.String() == preferred }); i >= 0 {
		return catalogs[i], nil
	}
	return catalog.Highest(name, catalogs)
}

// charted returns an outline's package with its graph.
func (b *Browser) charted(ctx context.Context, outline *catalog.Catalog, name string) (*catalog.Catalog, *catalog.Package, error) {
	catalogs, err := b.Library.Read(ctx, catalog.Query{Catalog: outline.Ref, Package: name, Detail: catalog.Graphs})
	if err != nil {
		return nil, nil, err
	}
	b.note(faultsOf(catalogs[0])...)
	pkg, err := catalogs[0].Package(name)
	return catalogs[0], pkg, err
}

// featured returns the name of the bundle that an install with no flags gets, or "".
func (b *Browser) featured(pkg *catalog.Package) string {
	if b.V1 {
		if choices := pkg.Choices(graph.Filter{}, graph.Entry{}); len(choices) > 0 {
			return choices[0].Name
		}
		return ""
	}
	var head string
	for _, channel := range pkg.PreferredChannels() {
		head = cmp.Or(head, pkg.Heads[channel.Name])
	}
	return head
}

// suggest returns a command that looks at the same library, for the same version of OLM.
func (b *Browser) suggest(words ...string) string {
	if b.V1 {
		words = slices.Insert(words, 0, "olmv1")
	}
	return advice.Plugin(append(words, b.Flags...)...)
}

// faultsOf returns one warning for each broken package in each file.
func faultsOf(source *catalog.Catalog) []check.Finding {
	var findings []check.Finding
	for _, fault := range source.Faults {
		summary := fmt.Sprintf("%s: package %s is invalid", fault.File, fault.Package)
		if fault.File == "" {
			summary = fmt.Sprintf("catalog %s is left out", source)
		} else if fault.Package == "" {
			summary = fault.File + " cannot be read in full"
		}
		i := slices.IndexFunc(findings, func(f check.Finding) bool { return f.Summary == summary })
		if i < 0 {
			i, findings = len(findings), append(findings, check.Warnf(codeCatalog, "%s", summary))
		}
		findings[i].Evidence = append(findings[i].Evidence, fault.Problem)
	}
	for i := range findings {
		findings[i].Evidence = check.Abridge(findings[i].Evidence)
	}
	return findings
}

// Source is the catalog that an answer comes from.
type Source struct {
	// Catalog is NAMESPACE/NAME, or the location of a directory or an image.
	Catalog string `json:"catalog"`
	// CatalogTitle is the display name, or else the name.
	CatalogTitle string `json:"catalogTitle"`
}

// sourceOf names a catalog so that it can be told from the others.
func sourceOf(source *catalog.Catalog, among []*catalog.Catalog) Source {
	title := source.Title()
	if slices.ContainsFunc(among, func(other *catalog.Catalog) bool { return other != source && other.Title() == title }) {
		title = fmt.Sprintf("%s (%s)", title, source)
	}
	return Source{Catalog: source.String(), CatalogTitle: title}
}
