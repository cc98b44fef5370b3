package main

import (
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-operator/kubectl-operator/test/bench/usage"
)

// A goal holds the highest ratios to a baseline that will do. Zero sets none.
type goal struct{ time, memory float64 }

// A report is Markdown tables, in the order in which they got their first line.
type report struct{ tables []table }

type table struct {
	header []string
	lines  [][]string
}

func (r *report) add(header []string, cells ...string) {
	log.Print(strings.Join(cells, " | "))
	i := slices.IndexFunc(r.tables, func(t table) bool { return slices.Equal(t.header, header) })
	if i < 0 {
		i, r.tables = len(r.tables), append(r.tables, table{header: header})
	}
	r.tables[i].lines = append(r.tables[i].lines, cells)
}

func (r *report) compare(title, work string, ours, baseline usage.Usage, target goal) {
	wall, cpu, memory := ratio(ours.Wall, baseline.Wall), ratio(ours.CPU, baseline.CPU), ratio(ours.Memory, baseline.Memory)
	var verdicts []string
	if target.time > 0 {
		verdicts = append(verdicts, verdict(fmt.Sprintf("%gx time", target.time), wall <= target.time))
	}
	if target.memory > 0 {
		verdicts = append(verdicts, verdict(fmt.Sprintf("%gx memory", target.memory), memory <= target.memory))
	}
	r.add([]string{title, "Time, CPU, memory", "Baseline", "Ratios", "Goal"},
		work, spell(ours), spell(baseline), fmt.Sprintf("%.3gx, %.3gx, %.3gx", wall, cpu, memory), strings.Join(verdicts, "; "))
}

var onItsOwn = []string{"On its own", "Measured", "Goal"}

// state adds a figure that has no baseline.
func (r *report) state(what, figure, target string, met bool) {
	r.add(onItsOwn, what, figure, verdict(target, met))
}

func (r *report) print(out io.Writer) {
	for _, each := range r.tables {
		fmt.Fprintf(out, "\n| %s |\n|%s\n", strings.Join(each.header, " | "), strings.Repeat("---|", len(each.header)))
		for _, line := range each.lines {
			fmt.Fprintf(out, "| %s |\n", strings.Join(line, " | "))
		}
	}
}

func ratio[T ~int64](a, b T) float64 { return float64(a) / float64(b) }

func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func spell(cost usage.Usage) string {
	return fmt.Sprintf("%s, %s, %d MB", spellTime(cost.Wall), spellTime(cost.CPU), cost.Memory/1e6)
}

func spellTime(took time.Duration) string {
	if took >= time.Second {
		return fmt.Sprintf("%.1f s", took.Seconds())
	}
	return fmt.Sprintf("%d ms", took.Milliseconds())
}
