package console

import (
	"bytes"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	emoji "github.com/yuin/goldmark-emoji"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/atelier-works/factory/internal/prompt/markup"
	"github.com/atelier-works/factory/internal/syntax"
)

// maxMarkdownBytes bounds the parser's work. Longer text is shown as it is.
const maxMarkdownBytes = 256 << 10

// markdown renders untrusted text as GitHub does.
type markdown struct {
	// What an agent wrote is posted with its HTML and its link definitions
	// escaped, so here too they are text, and nothing in it is hidden.
	posted, sentence goldmark.Markdown
	// What a person wrote on GitHub may use all that GitHub allows.
	whole   goldmark.Markdown
	policy  *bluemonday.Policy
	colours *syntax.Highlighter
}

func newMarkdown(colours *syntax.Highlighter) *markdown {
	without := func(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return p.Value == unwanted })
	}
	withoutHTML := func(blocks ...util.PrioritizedValue) parser.Parser {
		return parser.NewParser(parser.WithBlockParsers(without(blocks, parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...))
	}
	converter := func(p parser.Parser, more ...goldmark.Extender) goldmark.Markdown {
		return goldmark.New(goldmark.WithParser(p),
			goldmark.WithExtensions(extension.Strikethrough, extension.Linkify, extension.TaskList, emoji.New(emoji.WithRenderingMethod(emoji.Unicode))),
			goldmark.WithExtensions(more...), goldmark.WithRendererOptions(html.WithHardWraps(), html.WithUnsafe()))
	}
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return &markdown{
		posted:   converter(withoutHTML(parser.DefaultBlockParsers()...), tables),
		sentence: converter(withoutHTML(util.Prioritized(parser.NewFencedCodeBlockParser(), 0), util.Prioritized(parser.NewParagraphParser(), 1))),
		whole:    converter(goldmark.DefaultParser(), tables, extension.Footnote),
		policy:   newPolicy(), colours: colours,
	}
}

// newPolicy leaves addresses to the finisher, which lets no image load from another host.
func newPolicy() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowElements("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "code", "em", "strong", "del",
		"ul", "ol", "li", "table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "details", "summary", "div", "dl", "dt", "dd",
		"b", "i", "s", "strike", "ins", "sub", "sup", "kbd", "samp", "tt", "var", "q", "ruby", "rt", "rp")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td", "p", "div")
	policy.AllowAttrs("colspan", "rowspan").Matching(bluemonday.Integer).OnElements("th", "td")
	policy.AllowAttrs("open").OnElements("details")
	policy.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	policy.AllowAttrs("checked").OnElements("input")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^language-\S+$`)).OnElements("code")
	policy.AllowAttrs("id").Matching(footnoteID).OnElements("sup", "li")
	policy.AllowAttrs("href").OnElements("a")
	policy.AllowAttrs("src", "alt").OnElements("img")
	policy.AllowAttrs("width").Matching(bluemonday.NumberOrPercent).OnElements("img")
	return policy
}

var (
	footnoteID = regexp.MustCompile(`^fn(ref\d*)?:\d+$`)
	// GitHub shows these tags as text.
	filteredTag = regexp.MustCompile(`(?i)<(/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])`)
)

func (m *markdown) render(converter goldmark.Markdown, text string, from origin) template.HTML {
	text = markup.ShowInvisible(markup.PlainLines(text))
	var raw bytes.Buffer
	if len(text) <= maxMarkdownBytes && converter.Convert([]byte(text), &raw) == nil {
		clean := m.policy.Sanitize(filteredTag.ReplaceAllString(raw.String(), "&lt;$1"))
		if finished, err := (finisher{from, m.colours}).finish(clean); err == nil {
			return finished
		}
	}
	return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
}

// blocks renders what an agent or factory wrote.
func (m *markdown) blocks(text string) template.HTML { return m.render(m.posted, text, origin{}) }

// inline renders a sentence, in which a leading ">", "#" or "1." means what it says.
func (m *markdown) inline(text string) template.HTML {
	rendered := strings.TrimSpace(string(m.render(m.sentence, strings.TrimSpace(text), origin{})))
	if inner, ok := strings.CutPrefix(rendered, "<p>"); ok && strings.Index(inner, "</p>") == len(inner)-len("</p>") {
		rendered = strings.TrimSuffix(inner, "</p>")
	}
	return template.HTML(rendered)
}
