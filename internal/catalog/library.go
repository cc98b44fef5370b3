package catalog

import "context"

// A Library is a set of catalogs to browse: those that a namespace sees, a directory or an image.
type Library interface {
	// Read returns the catalogs that the query selects, in a stable order.
	// One that cannot be read has a fault and no packages.
	Read(context.Context, Query) ([]*Catalog, error)
}

// Query says how much of a Library is needed. It may return more.
type Query struct {
	// Catalog and Package narrow the query, unless they are empty.
	Catalog Ref
	Package string
	Detail  Detail
}

// Detail is how much must be known of each package.
type Detail int

// The levels of detail, the cheapest first.
const (
	// Outlines have channels and their heads, and may lack entries and bundles.
	Outlines Detail = iota
	// Descriptions are Outlines whose heads' CSVs are all about to be read.
	Descriptions
	// Graphs have every entry and bundle.
	Graphs
)
