package ui

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
)

// What a cell shows in place of a value.
const (
	None    = "<none>"
	Unknown = "<unknown>"
)

// Output holds the flags of a command that lists things.
type Output struct {
	Format    Format
	NoHeaders bool
}

// Column is one column of a table of T.
type Column[T any] struct {
	Header string
	Cell   func(T) string
	// Wide columns show only with -o wide, and Hidden ones never.
	Wide, Hidden bool
}

// Listing is a result that every format can show.
type Listing[T any] struct {
	Items   []T
	Columns []Column[T]
	// Name is what -o name prints for an item.
	Name func(T) string
	// Document is what JSON and YAML show. By default it is {"items": […]}.
	Document any
	// Namespace is where the items were sought, or empty for everywhere.
	Namespace string
}

// List prints a listing.
func List[T any](u *UI, output Output, listing Listing[T]) error {
	switch {
	case output.Format.IsDocument() && listing.Document != nil:
		return u.Document(output.Format, listing.Document)
	case output.Format.IsDocument():
		return u.Document(output.Format, struct {
			Items []T `json:"items"`
		}{append([]T{}, listing.Items...)})
	case len(listing.Items) == 0 && listing.Namespace == "":
		u.Noticef("No resources found")
	case len(listing.Items) == 0:
		u.Noticef("No resources found in %s namespace.", listing.Namespace)
	case output.Format.IsName():
		for _, item := range listing.Items {
			u.Result(listing.Name(item))
		}
	default:
		u.write(u.out, listing.table(output))
	}
	return nil
}

func (l Listing[T]) table(output Output) string {
	var rows [][]string
	if !output.NoHeaders {
		rows = append(rows, l.header(output))
	}
	for _, item := range l.Items {
		rows = append(rows, l.row(output, item))
	}
	return align(rows)
}

func (l Listing[T]) header(output Output) []string {
	return l.cells(output, func(column Column[T]) string { return column.Header })
}

func (l Listing[T]) row(output Output, item T) []string {
	return l.cells(output, func(column Column[T]) string { return column.Cell(item) })
}

func (l Listing[T]) cells(output Output, cell func(Column[T]) string) []string {
	var cells []string
	for _, column := range l.Columns {
		if !column.Hidden && (!column.Wide || output.Format.isWide()) {
			cells = append(cells, safeLine(cell(column)))
		}
	}
	return cells
}

// Age says how long ago something was created, as kubectl does.
func Age(created time.Time) string {
	if created.IsZero() {
		return Unknown
	}
	return duration.HumanDuration(time.Since(created))
}
