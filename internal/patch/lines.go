package patch

import (
	"fmt"
	"iter"
	"strings"
)

// Kind says what a line of a diff is.
type Kind string

// The kinds of line. A note is a hunk's header, or anything else that is not of the file.
const (
	Same     Kind = "same"
	Addition Kind = "added"
	Removal  Kind = "removed"
	Note     Kind = "note"
)

// Line is one line of a file's hunks.
type Line struct {
	Kind     Kind
	Old, New int // its numbers; 0 where it has none
	Text     string
}

// Length is the number of lines that Lines yields.
func (f File) Length() int {
	if f.hunks == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(f.hunks, "\n"), "\n") + 1
}

// Size is the length of the hunks in bytes.
func (f File) Size() int { return len(f.hunks) }

// Lines yields the lines of all hunks.
func (f File) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var before, after int
		for text := range strings.Lines(f.hunks) {
			line := Line{Kind: Note, Text: strings.TrimSuffix(text, "\n")}
			switch text[0] {
			case '@':
				before, after = hunkStart(text)
			case '+':
				line = Line{Kind: Addition, New: after, Text: line.Text[1:]}
				after++
			case '-':
				line = Line{Kind: Removal, Old: before, Text: line.Text[1:]}
				before++
			case ' ':
				line = Line{Kind: Same, Old: before, New: after, Text: line.Text[1:]}
				before, after = before+1, after+1
			}
			if !yield(line) {
				return
			}
		}
	}
}

func hunkStart(header string) (before, after int) {
	_, added, _ := strings.Cut(header, " +")
	// A header that is not git's leaves the lines without numbers.
	_, _ = fmt.Sscanf(header, "@@ -%d", &before)
	_, _ = fmt.Sscanf(added, "%d", &after)
	return before, after
}
