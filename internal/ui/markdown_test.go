package ui_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

var _ = DescribeTable("Markdown in a terminal", func(source, expected string) {
	Expect(ui.RenderMarkdown(source, 30, false)).To(Equal(expected))
},
	Entry("reflows prose", "One **two** three\r\nfour five six seven eight.", "One two three four five six\nseven eight.\n"),
	Entry("underlines headings", "## Use it\nNow.", "Use it\n------\n\nNow.\n"),
	Entry("hangs list items", "* one two three four five six seven\n  1. eight", "• one two three four five six\n  seven\n  1. eight\n"),
	Entry("keeps code as it is", "```yaml\na: 1\n  b: *two* three four five six seven\n```", "    a: 1\n      b: *two* three four five six seven\n"),
	Entry("keeps a table's lines", "| a | b |\n|---|---|\n| 1 | 2 |", "| a | b |\n|---|---|\n| 1 | 2 |\n"),
	Entry("shows where links lead, and drops badges", "[![ci](https://a/b.svg)](https://a) [Docs](https://b)", "Docs (https://b)\n"),
	Entry("drops HTML, but not a placeholder", "<p>A &amp; B</p>\n\nIn <b>x</b> <namespace>", "A & B\n\nIn x <namespace>\n"),
	Entry("lets no entity become a control character", "a&#27;[31m", "a\uFFFD[31m\n"),
)
