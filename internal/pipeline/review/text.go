package review

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxLineChars    = 2000
	maxRemovedLines = 200   // of a deleted file: enough to see what it was
	lockfileBytes   = 60000 // of all lockfiles' changes together
	gutterBytes     = 9     // a line's number, its sign and its end
)

// shownLine is a line of a diff as the agent sees it.
type shownLine struct {
	gitwt.Line
	heading string // of the hunk that it opens
}

// shownLines yields a file's lines with their places, across its hunks.
func shownLines(file gitwt.FileDiff) iter.Seq2[int, shownLine] {
	return func(yield func(int, shownLine) bool) {
		at := 0
		for _, hunk := range file.Hunks {
			heading := "@@ " + hunk.Section + "\n"
			for line := range hunk.Lines() {
				line.Text = strings.TrimSuffix(line.Text, "\r")
				if len(line.Text) > maxLineChars {
					if short := work.Shorten(line.Text, maxLineChars); short != line.Text {
						line.Text = short + " [The line goes on. Read the file for the rest.]"
					}
				}
				if file.Status == gitwt.Deleted && at == maxRemovedLines || !yield(at, shownLine{line, heading}) {
					return
				}
				at, heading = at+1, ""
			}
		}
	}
}

func lineBytes(line shownLine) int { return len(line.heading) + gutterBytes + len(line.Text) }

func headingBytes(file gitwt.FileDiff) int { return len(file.Path) + len(file.OldPath) + 100 }

// describe names a file and what happened to it, on one line whatever its name holds.
func describe(file gitwt.FileDiff) string {
	name := func(path string) string {
		if strings.ContainsAny(path, "\r\n") {
			return strconv.Quote(path)
		}
		return path
	}
	status := string(file.Status)
	if file.Status == gitwt.Renamed {
		status += " from " + name(file.OldPath)
	}
	return fmt.Sprintf("%s (%s, +%d -%d)", name(file.Path), status, file.Added, file.Deleted)
}

// Overview lists all files of the pull request.
func (c *Change) Overview() string {
	var list strings.Builder
	for _, file := range c.whole {
		list.WriteString(describe(file) + "\n")
	}
	return list.String()
}

// Text writes a part's diff with the new file's line numbers, so that the agent need not count.
func (c *Change) Text(part Part) string {
	var text strings.Builder
	for _, piece := range part {
		file := c.fresh[piece.File]
		fmt.Fprintf(&text, "=== %s\n", describe(file))
		if piece.From > 0 {
			text.WriteString("[The start of this file's diff is in another part.]\n")
		}
		for at, line := range shownLines(file) {
			if at == piece.To {
				text.WriteString("[The rest of this file's diff is in another part.]\n")
				break
			}
			if at >= piece.From {
				writeLine(&text, line)
			}
		}
		if file.Status == gitwt.Deleted && file.Deleted > maxRemovedLines {
			text.WriteString("[The rest of this deleted file is left out.]\n")
		}
	}
	return text.String()
}

// Lockfiles renders the changes that no part holds, and that are often all there is to a dependency update.
func (c *Change) Lockfiles() string {
	var text strings.Builder
	for _, file := range c.fresh {
		if !file.Lockfile {
			continue
		}
		fmt.Fprintf(&text, "=== %s\n", describe(file))
		for _, line := range shownLines(file) {
			if text.Len() > lockfileBytes {
				return text.String() + "[The rest of the lockfiles' changes is left out.]\n"
			}
			writeLine(&text, line)
		}
	}
	return text.String()
}

func writeLine(text *strings.Builder, line shownLine) {
	number, sign := strconv.Itoa(line.New), ' '
	if line.IsDeleted() {
		number, sign = "", '-'
	} else if line.IsAdded() {
		sign = '+'
	}
	fmt.Fprintf(text, "%s%5s %c %s\n", line.heading, number, sign, line.Text)
}
