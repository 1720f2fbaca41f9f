package terminal

import (
	"strings"
	"unicode/utf8"
)

// Line is a line of text, in the pieces in which it was printed.
type Line []Span

// Span is text of one style.
type Span struct {
	Text string
	Style
}

// Plain is the text alone.
func (l Line) Plain() string {
	if len(l) == 1 {
		return l[0].Text
	}
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Coded is the text with codes for its styles and no others. Read turns it back.
func (l Line) Coded() string {
	var text strings.Builder
	var style Style
	for _, span := range l {
		if span.Style != style {
			style = span.Style
			text.WriteString(style.code())
		}
		text.WriteString(span.Text)
	}
	if style != (Style{}) {
		text.WriteString(Style{}.code())
	}
	return text.String()
}

func (l Line) size() (bytes int) {
	for _, span := range l {
		bytes += len(span.Text)
	}
	return bytes
}

func (l Line) withoutLastRune() Line {
	if len(l) == 0 {
		return l
	}
	last := &l[len(l)-1]
	_, size := utf8.DecodeLastRuneInString(last.Text)
	last.Text = last.Text[:len(last.Text)-size]
	if last.Text == "" {
		return l[:len(l)-1]
	}
	return l
}
