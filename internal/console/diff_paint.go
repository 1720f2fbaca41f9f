package console

import (
	"html/template"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/patch"
	"github.com/atelier-works/factory/internal/prompt/markup"
	"github.com/atelier-works/factory/internal/syntax"
)

// byteRange is a range of bytes in a line.
type byteRange struct{ from, to int }

// paint gives lines their syntax colours, and marks what changed within them.
func paint(colours *syntax.Highlighter, language string, lines []patch.Line) []diffLine {
	reveal(lines)
	painted, changed := make([]diffLine, 0, len(lines)), changedParts(lines)
	for start := 0; start < len(lines); {
		// Each hunk is read alone, since what lies between two may close a comment.
		end := start + 1
		for end < len(lines) && lines[end].Kind != patch.Note {
			end++
		}
		hunk := lines[start:end]
		before, after := colours.Lines(language, side(hunk, patch.Removal)), colours.Lines(language, side(hunk, patch.Addition))
		for _, line := range hunk {
			spans := []syntax.Span{{Text: line.Text}}
			if line.Kind == patch.Removal || line.Kind == patch.Same {
				spans, before = before[0], before[1:]
			}
			if line.Kind == patch.Addition || line.Kind == patch.Same {
				spans, after = after[0], after[1:]
			}
			painted = append(painted, diffLine{line, spansHTML(spans, changed[len(painted)])})
		}
		start = end
	}
	return painted
}

// reveal makes invisible characters visible. It marks carriage returns only if some lines end without one.
func reveal(lines []patch.Line) {
	ending := ""
	if slices.ContainsFunc(lines, func(line patch.Line) bool { return line.Kind != patch.Note && !strings.HasSuffix(line.Text, "\r") }) {
		ending = "␍"
	}
	for i, line := range lines {
		text, returns := strings.CutSuffix(line.Text, "\r")
		lines[i].Text = markup.ShowInvisible(strings.ToValidUTF8(text, "\uFFFD"))
		if returns {
			lines[i].Text += ending
		}
	}
}

// side is a hunk's text before the change, or after it.
func side(hunk []patch.Line, changed patch.Kind) string {
	var texts []string
	for _, line := range hunk {
		if line.Kind == patch.Same || line.Kind == changed {
			texts = append(texts, line.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// changedParts returns the part to mark in each line. It compares removed lines with the added ones
// that follow them, if there are equally many.
func changedParts(lines []patch.Line) []byteRange {
	parts := make([]byteRange, len(lines))
	run := func(from int, kind patch.Kind) (count int) {
		for from+count < len(lines) && lines[from+count].Kind == kind {
			count++
		}
		return count
	}
	for i := 0; i < len(lines); i++ {
		removed := run(i, patch.Removal)
		if removed > 0 && run(i+removed, patch.Addition) == removed {
			for at := i; at < i+removed; at++ {
				parts[at], parts[at+removed] = difference(lines[at].Text, lines[at+removed].Text)
			}
		}
		i += removed
	}
	return parts
}

// difference is what lies between the words that two lines start and end with, if they are alike at all.
func difference(a, b string) (inA, inB byteRange) {
	var start, end int
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for withinWord(a, start) || withinWord(b, start) {
		start--
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for withinWord(a, len(a)-end) || withinWord(b, len(b)-end) {
		end--
	}
	if kept := len(strings.TrimSpace(a[:start])) + end; 4*kept < min(len(a), len(b)) {
		return inA, inB
	}
	return byteRange{start, len(a) - end}, byteRange{start, len(b) - end}
}

func withinWord(text string, at int) bool {
	letter := func(c byte) bool { return c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))) }
	return 0 < at && at < len(text) && (!utf8.RuneStart(text[at]) || letter(text[at-1]) && letter(text[at]))
}

func spansHTML(spans []syntax.Span, marked byteRange) template.HTML {
	var html strings.Builder
	at := 0
	for _, span := range spans {
		within := func(offset int) int { return min(max(offset-at, 0), len(span.Text)) }
		from, to := within(marked.from), within(marked.to)
		text := template.HTMLEscapeString(span.Text[:from])
		if from < to {
			text += "<mark>" + template.HTMLEscapeString(span.Text[from:to]) + "</mark>"
		}
		text += template.HTMLEscapeString(span.Text[to:])
		if span.Role != "" {
			text = `<span class="syntax-` + span.Role + `">` + text + "</span>"
		}
		html.WriteString(text)
		at += len(span.Text)
	}
	return template.HTML(html.String())
}
