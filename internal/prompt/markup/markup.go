// Package markup finds what a reader of GitHub's Markdown sees differently from
// how it is written: code, HTML, links and invisible characters. It gives
// places in the source, so that callers can change those and nothing else.
package markup

import (
	"cmp"
	"slices"

	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Kind says what a Span is.
type Kind int

// The kinds of Span.
const (
	Code      Kind = iota // a code span or block, with its backticks or fences
	Tag                   // one tag, comment or declaration inside a paragraph
	HTMLBlock             // lines that reach the browser as they are
	Image                 // a whole image
	LinkEnd               // a link from its closing bracket on
	Unseen                // a link definition, a link without text, a table's surplus cells
	Footnote              // a footnote's definition
)

// Span is a range of bytes in the source.
type Span struct {
	Kind       Kind
	Start, End int
	URL        string // of an Image or a LinkEnd
}

// Layout is what a text is made of.
type Layout struct {
	// Spans is in order of Start. A span comes before those that it contains.
	Spans []Span
	// Understood is the length of the text, unless the text is built to keep a
	// parser busy. Then nothing is known from this offset on.
	Understood int
	// Closer is the line that would close a code fence left open at the end.
	Closer string
}

// Parse reads source as GitHub does. Its line ends must be "\n".
func Parse(source string) Layout { return parse(source, true) }

// ParseEscaped reads source as GitHub will once its HTML and its definitions of
// links and footnotes are escaped.
func ParseEscaped(source string) Layout { return parse(source, false) }

func parse(source string, withHTML bool) Layout {
	r := &recorder{source: source, withHTML: withHTML, Layout: Layout{Understood: len(source)}, budget: 1<<22 + 16*len(source)}
	// The priorities are goldmark's own. Emphasis is left out: it hides nothing.
	blocks := []util.PrioritizedValue{
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(container{parser.NewListParser(), r}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(r.block(parser.NewCodeBlockParser(), Code), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(r.block(parser.NewFencedCodeBlockParser(), Code), 700),
		util.Prioritized(container{parser.NewBlockquoteParser(), r}, 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	}
	inlines := []util.PrioritizedValue{
		util.Prioritized(codeSpans{parser.NewCodeSpanParser(), r}, 100),
		util.Prioritized(&links{InlineParser: parser.NewLinkParser(), r: r}, 200),
	}
	paragraphs := []util.PrioritizedValue{util.Prioritized(tables{r}, 200)}
	if withHTML {
		blocks = append(blocks,
			util.Prioritized(r.block(parser.NewHTMLBlockParser(), HTMLBlock), 900),
			util.Prioritized(container{r.block(extension.NewFootnoteBlockParser(), Footnote), r}, 999))
		inlines = append(inlines, util.Prioritized(tags{r}, 400))
		paragraphs = append(paragraphs, util.Prioritized(definitions{r}, 100))
	}
	parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(paragraphs...),
	).Parse(text.NewReader([]byte(source)))

	slices.SortStableFunc(r.Spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return r.Layout
}

// recorder collects spans from wrappers around goldmark's parsers, whose tree
// does not say where each construct ends.
type recorder struct {
	Layout
	source   string
	withHTML bool // HTML and definitions are read as such, and not as text
	budget   int  // for the work that can grow faster than the text
}

func (r *recorder) add(span Span) { r.Spans = append(r.Spans, span) }

// afford charges for work at an offset, and reports whether to go on there.
func (r *recorder) afford(cost, at int) bool {
	r.budget -= cost
	if r.budget < 0 && cost > 0 {
		r.giveUp(at)
	}
	return at < r.Understood
}

func (r *recorder) giveUp(at int) { r.Understood = min(r.Understood, at) }
