package ui

// The specs cannot be in this package, whose Report clashes with Ginkgo's.
var (
	RenderMarkdown = renderMarkdown
	DrawChart      = drawChart
	DOTString      = dotString
	MermaidString  = mermaidString
)
