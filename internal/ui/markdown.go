package ui

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	xhtml "golang.org/x/net/html"
)

// renderMarkdown turns Markdown into wrapped text. Code and tables keep their lines.
func renderMarkdown(source string, width int, colour palette) string {
	if strings.TrimSpace(source) == "" {
		return ""
	}
	m := markdown{source: []byte(safeText(source)), colour: colour}
	document := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	).Parse(text.NewReader(m.source))
	return m.blocks(document, width, "\n")
}

type markdown struct {
	source []byte
	colour palette
}

func (m markdown) blocks(parent ast.Node, width int, gap string) string {
	var blocks []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if block := m.block(node, width); strings.TrimSpace(block) != "" {
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, gap)
}

func (m markdown) block(node ast.Node, width int) string {
	switch node := node.(type) {
	case *ast.Heading:
		title := oneLine(m.inlines(node))
		if m.colour {
			return m.colour.bold(title) + "\n"
		}
		return title + "\n" + strings.Repeat("-", min(len([]rune(title)), max(width, 1))) + "\n"
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return hang(string(node.Lines().Value(m.source)), "    ", "    ")
	case *ast.Blockquote:
		return hang(m.blocks(node, width-2, "\n"), "│ ", "│ ")
	case *ast.List:
		return m.list(node, width)
	case *ast.HTMLBlock:
		return wrap(oneLine(withoutTags(node.Lines().Value(m.source))), width, "")
	case *ast.Paragraph, *ast.TextBlock:
		if raw := node.Lines().Value(m.source); bytes.HasPrefix(raw, []byte("|")) || bytes.Contains(raw, []byte("--|")) || bytes.Contains(raw, []byte("-- |")) {
			return hang(string(raw), "", "")
		}
		// Entities can spell control characters, so the text is cleaned once more.
		return wrap(safeText(strings.TrimSpace(m.inlines(node))), width, "")
	default:
		return ""
	}
}

func (m markdown) list(list *ast.List, width int) string {
	var items strings.Builder
	gap := "\n"
	if list.IsTight {
		gap = ""
	}
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		bullet := "• "
		if list.IsOrdered() {
			bullet = fmt.Sprintf("%d. ", number)
		}
		margin := len([]rune(bullet))
		items.WriteString(hang(m.blocks(item, width-margin, gap), bullet, strings.Repeat(" ", margin)))
	}
	return items.String()
}

func (m markdown) inlines(parent ast.Node) string {
	var line strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		line.WriteString(m.inline(node))
	}
	return line.String()
}

func (m markdown) inline(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Text:
		words := string(node.Value(m.source))
		if !node.IsRaw() {
			words = html.UnescapeString(string(util.UnescapePunctuations([]byte(words))))
		}
		if node.HardLineBreak() {
			return words + "\n"
		} else if node.SoftLineBreak() {
			return words + " "
		}
		return words
	case *ast.CodeSpan:
		return "`" + strings.ReplaceAll(m.inlines(node), "\n", " ") + "`"
	case *ast.AutoLink:
		return string(node.URL(m.source))
	case *ast.Link:
		label, target := m.inlines(node), string(node.Destination)
		// A badge has no label, and a relative link leads nowhere from a terminal.
		if label == "" || label == target || !strings.Contains(target, "://") {
			return label
		}
		return label + " (" + target + ")"
	case *ast.Image:
		return ""
	case *ast.RawHTML:
		return inlineTag(node.Segments.Value(m.source))
	default:
		return m.inlines(node)
	}
}

// inlineTag drops HTML, but keeps a placeholder such as <namespace>, which only looks like it.
func inlineTag(tag []byte) string {
	tokens := xhtml.NewTokenizer(bytes.NewReader(tag))
	tokens.Next()
	switch token := tokens.Token(); {
	case token.Data == "br":
		return "\n"
	case token.Type == xhtml.StartTagToken && token.DataAtom == 0:
		return string(tag)
	default:
		return ""
	}
}

func withoutTags(source []byte) string {
	var words strings.Builder
	for tokens := xhtml.NewTokenizer(bytes.NewReader(source)); tokens.Next() != xhtml.ErrorToken; {
		if token := tokens.Token(); token.Type == xhtml.TextToken {
			words.WriteString(token.Data + " ")
		}
	}
	return words.String()
}
