package testrun

import (
	"maps"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/terminal"
)

// palette holds the coloured form of plain lines. Colours are put back only once
// the text is masked, so a line that held a secret is not found, and stays plain.
type palette map[string]string

// learn returns the plain text of lines.
func (p palette) learn(lines ...terminal.Line) string {
	const mostCoded = 4 << 10
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Plain()
		if slices.ContainsFunc(line, func(span terminal.Span) bool { return span.Style != terminal.Style{} }) {
			if coded := line.Coded(); len(coded) <= mostCoded {
				p[strings.Clone(texts[i])] = coded
			}
		}
	}
	return strings.Join(texts, "\n")
}

// retain forgets the lines that are in none of the texts.
func (p palette) retain(texts ...string) {
	if len(p) == 0 {
		return
	}
	needed := map[string]bool{}
	for line := range strings.SplitSeq(strings.Join(texts, "\n"), "\n") {
		needed[line] = true
	}
	maps.DeleteFunc(p, func(line, _ string) bool { return !needed[line] })
}

func (p palette) paint(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if coded, ok := p[line]; ok {
			lines[i] = coded
		}
	}
	return strings.Join(lines, "\n")
}

func (l *Log) shown() string {
	if l.size <= maxText {
		return l.palette.paint(l.text())
	}
	head, tail := l.ends()
	last, first := filledLines(head), l.excerpt.count-filledLines(tail)+1
	between := slices.DeleteFunc(l.excerpt.chosen(), func(line numberedLine) bool { return line.number <= last || line.number >= first })
	if len(between) == 0 {
		return l.palette.paint(l.text())
	}
	const gap = "\n[lines left out]\n"
	return l.palette.paint(strings.TrimSuffix(head, "\n") + gap + joined(between) + gap + tail)
}

// filledLines counts as an excerpt does, without the blank lines.
func filledLines(text string) (count int) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			count++
		}
	}
	return count
}
