package markup

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

func offset(reader text.Reader) int {
	_, position := reader.Position()
	return position.Start
}

// attempt runs an inline parser and returns its node with the range that it
// took. When mayScan is set, finding nothing is charged as a search to the end
// of the paragraph.
func (r *recorder) attempt(
	inner parser.InlineParser, mayScan bool, parent ast.Node, reader text.Reader, pc parser.Context,
) (node ast.Node, start, end int) {
	lines := parent.Lines()
	first, last := lines.At(0).Start, lines.At(lines.Len()-1).Stop
	start = offset(reader)
	if !r.afford(lines.Len()/8, first) { // goldmark finds a position by walking the lines
		return nil, start, start
	}
	node = inner.Parse(parent, reader, pc)
	if mayScan && (node == nil || node.Kind() == ast.KindText) {
		r.afford(last-start, first)
	}
	end = offset(reader)
	if end < start || end > last {
		end = last
	}
	return node, start, end
}

type codeSpans struct {
	parser.InlineParser
	r *recorder
}

func (c codeSpans) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	const mostBackticks = 80 // GitHub's limit
	line, position := reader.PeekLine()
	run := 0
	for run < len(line) && line[run] == '`' {
		run++
	}
	if run > mostBackticks || c.insideURL(position.Start) {
		reader.Advance(run)
		return ast.NewTextSegment(position.WithStop(position.Start + run))
	}
	node, start, end := c.r.attempt(c.InlineParser, true, parent, reader, pc)
	if node == nil || node.Kind() != ast.KindCodeSpan {
		return node
	}
	// Code is not escaped, so a later line of it could still open a block.
	code := c.r.source[start:end]
	if c.r.withHTML || !strings.Contains(code, "\n") || !strings.Contains(code, "<") && !strings.Contains(code, "]:") {
		c.r.add(Span{Kind: Code, Start: start, End: end})
	}
	return node
}

// insideURL reports whether GitHub would take a backtick at this offset for a
// part of a bare address.
func (c codeSpans) insideURL(at int) bool {
	from := 0
	if count := len(c.r.Spans); count > 0 && c.r.Spans[count-1].End <= at {
		from = c.r.Spans[count-1].End
	}
	word := c.r.source[from:at]
	word = word[strings.LastIndexAny(word, " \t\n<")+1:]
	return !c.r.afford(len(word), at) || strings.Contains(word, "://") || strings.Contains(word, "www.")
}

type links struct {
	parser.InlineParser
	r      *recorder
	opened []int // offsets of the brackets that are still open
}

func (l *links) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	rest := l.r.source[offset(reader):]
	mayScan := len(l.opened) > 0 && strings.HasPrefix(rest, "](")
	node, start, end := l.r.attempt(l.InlineParser, mayScan, parent, reader, pc)
	if rest[0] != ']' {
		if node != nil {
			l.opened = append(l.opened, start)
		}
		return node
	}
	if len(l.opened) == 0 {
		return node
	}
	opening := l.opened[len(l.opened)-1]
	l.opened = l.opened[:len(l.opened)-1]
	l.r.afford(start-opening, opening)
	switch link := node.(type) {
	case *ast.Image:
		l.r.afford(len(link.Destination), opening) // a definition can be used many times
		l.r.add(Span{Kind: Image, Start: opening, End: end, URL: string(link.Destination)})
	case *ast.Link:
		l.r.afford(len(link.Destination), opening)
		if strings.TrimSpace(l.r.source[opening+1:start]) == "" {
			l.r.add(Span{Kind: Unseen, Start: opening, End: end})
		} else {
			l.r.add(Span{Kind: LinkEnd, Start: start, End: end, URL: string(link.Destination)})
		}
	}
	return node
}

// CloseBlock implements parser.CloseBlocker.
func (l *links) CloseBlock(parent ast.Node, reader text.Reader, pc parser.Context) {
	l.opened = nil
	if closer, ok := l.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, reader, pc)
	}
}

// tags records inline HTML, and passes over addresses in angle brackets.
type tags struct{ r *recorder }

func (tags) Trigger() []byte { return []byte{'<'} }

func (t tags) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if node, _, _ := t.r.attempt(parser.NewAutoLinkParser(), false, parent, reader, pc); node != nil {
		return node
	}
	line, _ := reader.PeekLine()
	mayScan := len(line) > 1 && line[1] != ' ' && line[1] != '='
	node, start, end := t.r.attempt(parser.NewRawHTMLParser(), mayScan, parent, reader, pc)
	if node != nil {
		t.r.add(Span{Kind: Tag, Start: start, End: end})
	}
	return node
}
