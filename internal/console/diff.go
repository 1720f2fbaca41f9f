package console

import (
	"cmp"
	"html/template"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/patch"
	"github.com/atelier-works/factory/internal/syntax"
	"github.com/atelier-works/factory/internal/view"
)

// room bounds what one page shows of a diff. The rest is on the files' own pages.
type room struct{ lines, bytes int }

var (
	pageRoom = room{lines: 2000, bytes: 400 << 10}
	// A file that does not fit in this is long.
	fileRoom = room{lines: 500, bytes: 50 << 10}
)

func (r room) holds(file patch.File) bool { return file.Length() <= r.lines && file.Size() <= r.bytes }

// diff is a patch, laid out for the template "diff".
type diff struct {
	view.Changes
	Path           string // under which its files and its patch are served; empty for a diff of texts
	Files          []diffFile
	Added, Removed int
}

type diffFile struct {
	patch.File
	Anchor string
	Link   string // to its own page
	Asked  bool   // it is a reason for the request, such as a protected path
	Folded string // why it starts folded; empty if it starts open
	Lines  []diffLine
	Next   int // the first line that is not shown
}

type diffLine struct {
	patch.Line
	HTML template.HTML
}

// layOutTexts lays out all of a diff between two texts, such as two drafts.
func layOutTexts(text string) diff {
	var d diff
	for _, file := range patch.Files(text) {
		d.Files = append(d.Files, diffFile{File: file, Lines: paint(syntax.New(), "", slices.Collect(file.Lines())), Next: file.Length()})
	}
	return d
}

// layOut lists every file, those that need a decision first, and shows as many as there is room for.
func layOut(colours *syntax.Highlighter, changes view.Changes, under string) diff {
	d := diff{Changes: changes, Path: under}
	for _, file := range patch.Files(changes.Patch) {
		d.Files = append(d.Files, d.fileOf(file))
		d.Added, d.Removed = d.Added+file.Added, d.Removed+file.Removed
	}
	slices.SortStableFunc(d.Files, func(a, b diffFile) int { return cmp.Compare(a.rank(), b.rank()) })
	left := pageRoom
	for i := range d.Files {
		if file := &d.Files[i]; file.Asked || fileRoom.holds(file.File) && left.holds(file.File) {
			file.show(colours, 0, &left)
		}
	}
	return d
}

func (d diff) fileOf(file patch.File) diffFile {
	f := diffFile{File: file, Anchor: "file-" + shortHash(file.Path), Link: d.Path + "/file?" + url.Values{"path": {file.Path}}.Encode()}
	f.Asked = slices.Contains(d.AskPaths, file.Path) || slices.Contains(d.AskPaths, file.OldPath)
	switch {
	case f.Asked:
	case gitwt.IsLockfile(file.Path):
		f.Folded = "Lockfile"
	case looksGenerated(file):
		f.Folded = "Looks generated"
	case !fileRoom.holds(file):
		f.Folded = "Long"
	}
	return f
}

func (f diffFile) rank() int {
	switch {
	case f.Asked:
		return 0
	case f.Folded == "":
		return 1
	}
	return 2
}

// show takes lines, beginning with the one at from, for as long as there is room.
func (f *diffFile) show(colours *syntax.Highlighter, from int, left *room) {
	var lines []patch.Line
	for line := range f.File.Lines() {
		if left.lines <= 0 || left.bytes <= 0 {
			break
		}
		f.Next++
		if f.Next > from {
			lines = append(lines, line)
			left.lines, left.bytes = left.lines-1, left.bytes-len(line.Text)
		}
	}
	f.Lines = paint(colours, f.Path, lines)
}

// Unshown counts the lines after those that are shown.
func (f diffFile) Unshown() int { return f.Length() - f.Next }

// Name is the path as a person can read it. One with a line break or the like is quoted.
func (f diffFile) Name() string {
	if f.OldPath != "" {
		return readablePath(f.OldPath) + " → " + readablePath(f.Path)
	}
	return readablePath(f.Path)
}

func readablePath(name string) string {
	if quoted := strconv.QuoteToGraphic(name); quoted != `"`+name+`"` || name != strings.TrimSpace(name) {
		return quoted
	}
	return name
}

// Mode names a file that is, or was, a link, a program or a submodule, since its lines do not show that.
func (f diffFile) Mode() string {
	const ordinary = "100644"
	names := map[string]string{ordinary: "file", "100755": "executable", "120000": "symbolic link", "160000": "submodule"}
	if f.OldMode != "" && f.NewMode != "" {
		return names[f.OldMode] + " → " + names[f.NewMode]
	}
	if mode := cmp.Or(f.NewMode, f.OldMode); mode != ordinary {
		return names[mode]
	}
	return ""
}

var (
	generatedName   = regexp.MustCompile(`(\.min\.(js|css)|\.(js|css)\.map|\.snap|\.pb\.go|_pb2\.py)$`)
	generatedHeader = regexp.MustCompile(gitwt.GeneratedHeader)
)

// looksGenerated trusts the file's own header and name. That is safe, since a folded file can still be opened.
func looksGenerated(file patch.File) bool {
	for line := range file.Lines() {
		if line.Old > gitwt.HeaderLines || line.New > gitwt.HeaderLines {
			break
		}
		if generatedHeader.MatchString(line.Text) {
			return true
		}
	}
	return generatedName.MatchString(path.Base(file.Path))
}
