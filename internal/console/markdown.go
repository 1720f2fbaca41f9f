package console

import (
	"bytes"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// maxMarkdownBytes bounds the parser's work. Longer text is shown as it is.
const maxMarkdownBytes = 256 << 10

// markdown renders untrusted text. HTML and link definitions are not parsed,
// so they show as the text that they are, and an image is only a link.
type markdown struct {
	converter goldmark.Markdown
	policy    *bluemonday.Policy
}

func newMarkdown() *markdown {
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser()
	})
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewRawHTMLParser()
	})
	converter := goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...))),
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify, extension.TaskList, extension.CJK,
		),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(imagesAsLinks{}, 0))),
	)
	policy := bluemonday.NewPolicy()
	policy.AllowElements("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "code", "em", "strong", "del",
		"ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td")
	policy.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	policy.AllowAttrs("checked", "disabled").OnElements("input")
	policy.AllowAttrs("href").OnElements("a")
	policy.AllowURLSchemes("http", "https", "mailto")
	policy.RequireNoReferrerOnLinks(true)
	return &markdown{converter: converter, policy: policy}
}

func (m *markdown) blocks(text string) template.HTML {
	text = markup.ShowInvisible(markup.PlainLines(text))
	var html bytes.Buffer
	if len(text) > maxMarkdownBytes || m.converter.Convert([]byte(text), &html) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(m.policy.SanitizeReader(&html).String())
}

// inline is blocks for a sentence, which needs no paragraph around it.
func (m *markdown) inline(text string) template.HTML {
	html := strings.TrimSpace(string(m.blocks(text)))
	if inner, ok := strings.CutPrefix(html, "<p>"); ok && strings.Index(inner, "</p>") == len(inner)-len("</p>") {
		html = strings.TrimSuffix(inner, "</p>")
	}
	return template.HTML(html)
}

// imagesAsLinks keeps a draft from making its reader's browser call another host.
type imagesAsLinks struct{}

func (imagesAsLinks) RegisterFuncs(funcs renderer.NodeRendererFuncRegisterer) {
	funcs.Register(ast.KindImage, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		html := "]</a>"
		if image, ok := node.(*ast.Image); ok && entering {
			html = `<a href="` + template.HTMLEscapeString(string(image.Destination)) + `">[image: `
		}
		_, err := w.WriteString(html)
		return ast.WalkContinue, err
	})
}
