package ui_test

import (
	"fmt"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = Describe("drawing a chart", func() {
	It("folds a long channel around what is special in it", func() {
		channel := graph.Channel{Name: "stable"}
		for minor := range uint64(100) {
			channel.Entries = append(channel.Entries, graph.Entry{Name: fmt.Sprint(minor), Version: semver.Version{Major: 1, Minor: minor}, Replaces: fmt.Sprint(int(minor) - 1)})
		}
		channel.Entries[0].Replaces = ""
		hops := channel.Entries[51:]
		drawn := chart.New(channel, chart.Trip{Installed: "50", From: &channel.Entries[50], Ahead: hops, Hops: hops})
		drawn.Package, drawn.Catalog = "app", "olm/ours"

		Expect(ui.DrawChart(drawn, false, false, 80)).To(Equal(`app, channel stable, in catalog olm/ours

╭▶ ●   1.99.0  hop 49, head
├▶ ●   1.98.0  hop 48
├▶ ●   1.97.0  hop 47
┊  ┊   44 more, 1.96.0 … 1.53.0, 44 hops
├▶ ●   1.52.0  hop 2
├▶ ●   1.51.0  hop 1
╰─ ◉   1.50.0  installed
   ○   1.49.0
   ○   1.48.0
   ┊   45 more, 1.47.0 … 1.3.0
   ○   1.2.0
   ○   1.1.0
   ○   1.0.0

49 hops: 1.50.0 → 1.51.0 → 1.52.0 → … → 1.99.0
-o wide shows all 100 entries.
`))
	})

	It("keeps text a label in DOT and Mermaid", func() {
		Expect(ui.DOTString("a\"\\N&lt;\n", "b")).To(Equal(`"a\"\\N&amp;lt; \nb"`))
		Expect(ui.MermaidString("a\"<i>#\n", "b")).To(Equal(`"a#34;#60;i#62;#35; <br>b"`))
	})
})
