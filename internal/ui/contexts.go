package ui

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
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

func appendIn[T any](marked []inContext[T], context string, items []T) []inContext[T] {
	for _, item := range items {
		marked = append(marked, inContext[T]{context, item})
	}
	return marked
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
		merged.grid.widen([]string{safeLine(name)})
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
				rows = append(rows, append([]string{safeLine(part.Context)}, part.Value.row(l.output, item)...))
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
		items = appendIn(items, part.Context, part.Value.Items)
	}
	return l.ui.Document(l.output.Format, struct {
		Items  []inContext[T] `json:"items"`
		Failed []Failure      `json:"failed"`
	}{items, append([]Failure{}, failed...)})
}

// MergeDiagnoses returns a Merger that heads each report with its context, or adds a field to its findings and operators.
// screenFor returns the UI of a context.
func MergeDiagnoses(u *UI, format Format, screenFor func(string) *UI) Merger[diagnose.Diagnosis] {
	return &diagnoses{ui: u, format: format, screenFor: screenFor}
}

type diagnoses struct {
	ui        *UI
	format    Format
	screenFor func(string) *UI
	gap       string
}

func (d *diagnoses) Show(parts []Part[diagnose.Diagnosis]) {
	for _, part := range parts {
		switch {
		case d.format.IsDocument():
		case d.format.IsName():
			findings, _ := splitSkipped(part.Value.Plain())
			for _, finding := range findings {
				d.ui.Result(part.Context + " " + string(finding.Code))
			}
		default:
			d.ui.write(d.ui.out, d.gap+d.ui.penFor(d.ui.out).colour.bold("== Context "+safeLine(part.Context)+" ==")+"\n")
			// Only a document can fail to print.
			_ = d.screenFor(part.Context).Diagnosis(d.format, part.Value, nil)
			d.gap = "\n"
		}
	}
}

func (d *diagnoses) Conclude(parts []Part[diagnose.Diagnosis], failed []Failure) error {
	if !d.format.IsDocument() {
		return nil
	}
	findings, operators := []inContext[findingDocument]{}, []inContext[diagnose.Chain]{}
	for _, part := range parts {
		report := diagnosisDocument(part.Value, nil)
		findings, operators = appendIn(findings, part.Context, report.Findings), appendIn(operators, part.Context, report.Operators)
	}
	return d.ui.Document(d.format, struct {
		Findings  []inContext[findingDocument] `json:"findings"`
		Operators []inContext[diagnose.Chain]  `json:"operators"`
		Failed    []Failure                    `json:"failed"`
	}{findings, operators, append([]Failure{}, failed...)})
}
