package console

import (
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// maxDiffLines keeps a page light. The whole patch can be downloaded.
const maxDiffLines = 5000

// diff is a unified diff, laid out for reading.
type diff struct {
	Files   []*diffFile
	LeftOut int // lines
}

type diffFile struct {
	Name           string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct {
	Kind     string // same, added, removed or note
	Old, New int    // line numbers; 0 where there is none
	Text     string
}

// parseDiff takes any text, also a patch that was cut short: what it does not know becomes a note.
func parseDiff(patch string) diff {
	var d diff
	var file *diffFile
	var inHunk bool
	var oldLine, newLine, shown int
	for line := range strings.Lines(markup.ShowInvisible(strings.ToValidUTF8(patch, "\uFFFD"))) {
		if shown++; shown > maxDiffLines {
			d.LeftOut++
			continue
		}
		line = strings.TrimSuffix(line, "\n")
		names, startsFile := strings.CutPrefix(line, "diff --git ")
		if startsFile || file == nil {
			file, inHunk = &diffFile{}, false
			d.Files = append(d.Files, file)
		}
		add := func(kind string, before, after int, text string) {
			file.Lines = append(file.Lines, diffLine{Kind: kind, Old: before, New: after, Text: text})
		}
		switch {
		case startsFile:
			file.Name = fileName(names)
		case strings.HasPrefix(line, "@@ "):
			inHunk = true
			oldLine, newLine = hunkStart(line)
			add("note", 0, 0, line)
		case !inHunk && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "index ")):
		case inHunk && strings.HasPrefix(line, "+"):
			add("added", 0, newLine, line[1:])
			newLine, file.Added = newLine+1, file.Added+1
		case inHunk && strings.HasPrefix(line, "-"):
			add("removed", oldLine, 0, line[1:])
			oldLine, file.Removed = oldLine+1, file.Removed+1
		case inHunk && strings.HasPrefix(line, " "):
			add("same", oldLine, newLine, line[1:])
			oldLine, newLine = oldLine+1, newLine+1
		default:
			add("note", 0, 0, line)
		}
	}
	return d
}

// fileName shortens "a/x b/x" to "x". Anything else, such as a rename, is shown whole.
func fileName(names string) string {
	half := len(names) / 2
	if name, ok := strings.CutPrefix(names[:half], "a/"); ok && names[half:] == " b/"+name {
		return name
	}
	return names
}

func hunkStart(header string) (before, after int) {
	_, added, _ := strings.Cut(header, " +")
	// A header that is not git's leaves the lines without numbers.
	_, _ = fmt.Sscanf(header, "@@ -%d", &before)
	_, _ = fmt.Sscanf(added, "%d", &after)
	return before, after
}
