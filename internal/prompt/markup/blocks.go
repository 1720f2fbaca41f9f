package markup

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// blocks records the lines that a block parser takes.
type blocks struct {
	parser.BlockParser
	r     *recorder
	kind  Kind
	spans map[ast.Node]int // indexes into r.Spans
}

func (r *recorder) block(inner parser.BlockParser, kind Kind) parser.BlockParser {
	return blocks{inner, r, kind, map[ast.Node]int{}}
}

func (b blocks) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, line := reader.PeekLine()
	node, state := b.BlockParser.Open(parent, reader, pc)
	if node != nil {
		b.spans[node] = len(b.r.Spans)
		b.r.add(Span{Kind: b.kind, Start: line.Start})
		b.extend(node, line)
	}
	return node, state
}

func (b blocks) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	_, line := reader.PeekLine()
	state := b.BlockParser.Continue(node, reader, pc)
	_, after := reader.Position()
	switch {
	case state&parser.Continue != 0:
		b.extend(node, line)
	case node.Kind() == ast.KindFencedCodeBlock || after.Start > line.Start: // the line that closes it
		b.r.Spans[b.spans[node]].End = line.Stop
	}
	return state
}

func (b blocks) extend(node ast.Node, line text.Segment) {
	span := &b.r.Spans[b.spans[node]]
	span.End = line.Stop
	if node.Kind() != ast.KindFencedCodeBlock || line.Stop < len(b.r.source) {
		return
	}
	opening := b.r.source[strings.LastIndexByte(b.r.source[:span.Start], '\n')+1:]
	fenceAt := strings.IndexAny(opening, "`~")
	fence := opening[fenceAt : len(opening)-len(strings.TrimLeft(opening[fenceAt:], opening[fenceAt:fenceAt+1]))]
	// The closer stays inside the quotes and list items that hold the fence.
	b.r.Closer = strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, opening[:fenceAt]) + fence
}

// container limits how deep quotes, lists and footnotes nest.
type container struct {
	parser.BlockParser
	r *recorder
}

func (c container) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const deepest = 40
	_, line := reader.PeekLine()
	if line.Start >= c.r.Understood {
		return nil, parser.NoChildren
	}
	node, state := c.BlockParser.Open(parent, reader, pc)
	if node != nil && len(pc.OpenedBlocks()) > deepest {
		c.r.giveUp(line.Start)
	}
	return node, state
}

// definitions records the link definitions that open a paragraph.
type definitions struct{ r *recorder }

func (d definitions) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	count := node.Lines().Len()
	if count == 0 {
		return
	}
	start, end := node.Lines().At(0).Start, node.Lines().At(count-1).Stop
	source := d.r.source[start:end]
	if !strings.HasPrefix(strings.TrimSpace(source), "[") || !d.r.afford(count*strings.Count(source, "]:"), start) {
		return
	}
	parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
	if node.Parent() != nil && node.Lines().Len() > 0 {
		end = node.Lines().At(0).Start
	}
	if end > start {
		d.r.add(Span{Kind: Unseen, Start: start, End: end})
	}
}

// tables records the cells beyond a table's last column, which GitHub drops.
type tables struct{ r *recorder }

func (t tables) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	const cellCost = 16
	lines, widest := node.Lines(), 0
	for i := range lines.Len() {
		widest = max(widest, strings.Count(t.r.source[lines.At(i).Start:lines.At(i).Stop], "|"))
	}
	if widest == 0 || !t.r.afford(cellCost*widest*lines.Len(), lines.At(0).Start) {
		return
	}
	parent := node.Parent()
	extension.NewTableParagraphTransformer().Transform(node, reader, pc)
	table := node.NextSibling()
	if node.Parent() == nil {
		table = parent.LastChild()
	}
	if table == nil || table.Kind() != east.KindTable {
		return
	}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		if cell := row.LastChild(); cell != nil && cell.Lines().Len() > 0 {
			end := cell.Lines().At(0).Stop
			rest, _, _ := strings.Cut(t.r.source[end:], "\n")
			if kept, surplus, _ := strings.Cut(rest, "|"); strings.TrimSpace(surplus) != "" {
				t.r.add(Span{Kind: Unseen, Start: end + len(kept) + 1, End: end + len(rest)})
			}
		}
	}
}
