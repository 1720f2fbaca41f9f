// Package terminal reads what a program printed as a terminal would: with its
// colours, and without what it has overwritten or erased.
package terminal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// The cursor reaches this many lines, or fewer if they are long.
const (
	height     = 100
	reachBytes = 128 << 10
)

// Screen holds the lines that a program can still change. It knows no columns but the first:
// what is printed there replaces the line, so that half of a secret is never left standing.
type Screen struct {
	lines       []Line
	row         int
	style       Style
	atLineStart bool
}

// Read returns the lines that a terminal shows after text is printed.
func Read(text string) []Line {
	var screen Screen
	var lines []Line
	for line := range strings.Lines(text) {
		screen.Print(line)
		lines = append(lines, screen.Scrolled()...)
	}
	return append(lines, screen.Clear()...)
}

// Plain is Read without the styles. Its result is valid UTF-8, with no control characters but tabs and newlines.
func Plain(text string) string {
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var lines []string
	for _, line := range Read(text) {
		lines = append(lines, line.Plain())
	}
	return strings.Join(lines, "\n")
}

func unprintable(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r == utf8.RuneError || r == '\ufeff'
}

// Print takes one line at most. An escape sequence that is left open ends with it.
func (s *Screen) Print(text string) {
	s.move(0)
	text, ends := strings.CutSuffix(text, "\n")
	for text != "" {
		size := strings.IndexFunc(text, unprintable)
		switch {
		case size < 0:
			size = len(text)
			s.write(text)
		case size > 0:
			s.write(text[:size])
		default:
			size = s.control(text)
		}
		text = text[size:]
	}
	if ends {
		s.move(1)
		s.atLineStart = true
	}
}

// Scrolled removes and returns the lines that the cursor can no longer reach.
func (s *Screen) Scrolled() []Line {
	first, held := s.row, 0
	for first > 0 && s.row-first < height && held < reachBytes {
		first--
		held += s.lines[first].size()
	}
	gone := s.lines[:first:first]
	s.lines, s.row = s.lines[first:], s.row-first
	return gone
}

// Clear removes and returns all lines. The last is one that has not ended, and may be empty.
func (s *Screen) Clear() []Line {
	s.move(0)
	lines := s.lines
	for len(lines) > s.row+1 && lines[len(lines)-1] == nil {
		lines = lines[:len(lines)-1]
	}
	s.lines, s.row = nil, 0
	return lines
}

func (s *Screen) move(down int) {
	s.row = max(0, s.row+down)
	for s.row >= len(s.lines) {
		s.lines = append(s.lines, nil)
	}
}

func (s *Screen) write(text string) {
	if s.atLineStart {
		s.lines[s.row], s.atLineStart = nil, false
	}
	s.lines[s.row] = append(s.lines[s.row], Span{Text: text, Style: s.style})
}

// control acts on the character or the sequence that opens text, and returns its length.
func (s *Screen) control(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == ansi.ESC:
		return s.escape(text)
	case r == '\r':
		s.atLineStart = true
	case r == '\b' && !s.atLineStart:
		s.lines[s.row] = s.lines[s.row].withoutLastRune()
	case r == utf8.RuneError && size == 1:
		s.write("?")
	case r == utf8.RuneError:
		s.write(text[:size])
	}
	return size
}

func (s *Screen) escape(text string) int {
	sequence, _, size, _ := ansi.DecodeSequence(text, ansi.NormalState, nil)
	body, isCSI := strings.CutPrefix(sequence, "\x1b[")
	if !isCSI || body == "" {
		return max(size, 1)
	}
	parameters := body[:len(body)-1]
	first := numbers(parameters)[0]
	count := min(max(first, 1), height)
	switch command := body[len(body)-1]; command {
	case 'm': // style
		s.style = s.style.with(parameters)
	case 'A', 'F': // up
		s.move(-count)
		s.atLineStart = s.atLineStart || command == 'F'
	case 'B', 'E': // down
		s.move(min(count, len(s.lines)-1-s.row))
		s.atLineStart = s.atLineStart || command == 'E'
	case 'G': // to a column
		s.atLineStart = count == 1
	case 'D': // left
		s.atLineStart = s.atLineStart || first >= s.lines[s.row].size()
	case 'K': // erase in the line
		if s.atLineStart || first > 0 {
			s.lines[s.row] = nil
		}
	case 'J': // erase below; clearing the whole screen is ignored, since the scrollback would keep it
		if first == 0 {
			s.lines = s.lines[:s.row+1]
			if s.atLineStart {
				s.lines[s.row] = nil
			}
		}
	}
	return size
}
