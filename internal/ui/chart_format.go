package ui

import (
	"errors"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/chart"
)

// ChartFormats lists the values of -o for a chart.
const ChartFormats = "dot, mermaid, wide, json, yaml, name, jsonpath=TEMPLATE and go-template=TEMPLATE"

// ChartFormat is a Format with the diagram languages added.
type ChartFormat struct{ Format }

// Set reads the flag's value.
func (f *ChartFormat) Set(value string) error {
	if name := strings.ToLower(strings.TrimSpace(value)); name == "dot" || name == "mermaid" {
		f.Format = Format{name: name}
		return nil
	}
	err := f.Format.Set(value)
	if err != nil && !strings.Contains(value, "=") {
		return errors.New("the formats are " + ChartFormats)
	}
	return err
}

// Chart prints a channel. Its names are those of the hops.
func (u *UI) Chart(format ChartFormat, c *chart.Chart) error {
	switch {
	case format.name == "dot":
		u.write(u.out, toDOT(c))
	case format.name == "mermaid":
		u.write(u.out, toMermaid(c))
	case format.IsDocument():
		return u.Document(format.Format, c)
	case format.IsName():
		for _, stop := range c.Path {
			u.Result(stop.Name)
		}
	default:
		u.write(u.out, drawChart(c, format.isWide(), paletteFor(u.out), widthOf(u.out)))
	}
	return nil
}
