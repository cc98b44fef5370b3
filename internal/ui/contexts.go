package ui

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// ForContext returns a UI for one of several clusters. Its notes name the context, and clusterFlags lead there.
func (u *UI) ForContext(name string, clusterFlags func() []string) *UI {
	return &UI{
		ClusterFlags: clusterFlags, subject: "context " + name + ": ",
		in: u.in, out: u.out, errOut: u.errOut, colour: u.colour, noted: map[string]bool{},
	}
}

// Part is what one of several clusters has to show.
type Part[T any] struct {
	Context string
	Value   T
}

// Failure is a cluster that had nothing to show.
type Failure struct {
	Context string `json:"context"`
	Error   string `json:"error"`
}

// inContext is an object with one more field.
type inContext[T any] Part[T]

func (c inContext[T]) MarshalJSON() ([]byte, error) {
	var head, object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := errors.Join(json.NewEncoder(&head).Encode(c.Context), encoder.Encode(c.Value)); err != nil {
		return nil, err
	}
	return slices.Concat([]byte(`{"context":`), head.Bytes(), []byte(","), object.Bytes()[1:]), nil
}

// A Merger shows the results of several clusters as one.
type Merger[T any] interface {
	// Show prints some parts at once, unless the format is a document.
	Show([]Part[T])
	// Conclude prints what had to wait for all parts.
	Conclude([]Part[T], []Failure) error
}

// MergeListings returns a Merger that adds a CONTEXT column, or a field to each item.
func MergeListings[T any](u *UI, output Output, contexts []string) Merger[Listing[T]] {
	merged := &listings[T]{ui: u, output: output}
	for _, name := range contexts {
		merged.grid.widen([]string{Line(name)})
	}
	return merged
}

type listings[T any] struct {
	ui     *UI
	output Output
	grid   grid
	begun  bool
}

func (l *listings[T]) Show(parts []Part[Listing[T]]) {
	if l.output.Format.IsDocument() {
		return
	}
	var rows [][]string
	for _, part := range parts {
		for _, item := range part.Value.Items {
			if l.output.Format.IsName() {
				l.ui.Result(part.Context + " " + part.Value.Name(item))
			} else {
				if !l.begun && !l.output.NoHeaders {
					rows = append(rows, append([]string{"CONTEXT"}, part.Value.header(l.output)...))
				}
				rows = append(rows, append([]string{Line(part.Context)}, part.Value.row(l.output, item)...))
			}
			l.begun = true
		}
	}
	l.ui.write(l.ui.out, l.grid.render(rows))
}

func (l *listings[T]) Conclude(parts []Part[Listing[T]], failed []Failure) error {
	if !l.output.Format.IsDocument() {
		if !l.begun && len(parts) > 0 {
			l.ui.Noticef("No resources found")
		}
		return nil
	}
	items := []inContext[T]{}
	for _, part := range parts {
		for _, item := range part.Value.Items {
			items = append(items, inContext[T]{part.Context, item})
		}
	}
	return l.ui.Document(l.output.Format, struct {
		Items  []inContext[T] `json:"items"`
		Failed []Failure      `json:"failed"`
	}{items, append([]Failure{}, failed...)})
}
