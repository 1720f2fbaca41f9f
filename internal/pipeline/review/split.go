package review

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/inspect"
)

const (
	partBytes = 120_000 // leaves most of a context window for the code around it
	maxParts  = 24
	// A larger change to one file was not written by hand, so no money is spent on reading it.
	maxFileLines = 10_000
	maxFileBytes = 5 * partBytes
)

// Plan says what is read, and what is not.
type Plan struct {
	// Parts is never empty: even without source there are criteria and earlier findings to check.
	Parts   []Part   `json:"parts"`
	Skipped []string `json:"skipped"` // lockfiles, generated and binary files
	Unread  []string `json:"unread"`  // source for which there is no room
}

// Part is what one conversation reads.
type Part []Piece

// Piece is a file's diff, or as much of it as fits in a part.
type Piece struct {
	Path string `json:"path"`
	File int    `json:"file"` // its place in the Change
	// From and To count the lines of its hunks. To is not included.
	From int `json:"from"`
	To   int `json:"to"`
}

// Holds reports whether the part has any of a file.
func (p Part) Holds(path string) bool {
	return slices.ContainsFunc(p, func(piece Piece) bool { return piece.Path == path })
}

// Touched returns the files that a part answers for. The first also judges the change as a whole.
func (p Plan) Touched(part int) (paths []string) {
	for i, pieces := range p.Parts {
		for _, piece := range pieces {
			if part == 0 || part == i {
				paths = append(paths, piece.Path)
			}
		}
	}
	return paths
}

// Owner is the part that judges an earlier finding: the first that has its file, or else the first of all.
func (p Plan) Owner(path string) int {
	return max(0, slices.IndexFunc(p.Parts, func(part Part) bool { return part.Holds(path) }))
}

// The order of reading, so that what the budget cuts off matters least.
const (
	rankSource = iota
	rankTest
	rankProse
	rankRemoved
	rankBulky
	rankDerived
)

var (
	prosePath   = regexp.MustCompile(`(?i)\.(md|mdx|rst|txt|adoc|csv|tsv|svg|po|snap|golden)$|(^|/)(docs?|testdata|fixtures)/`)
	derivedPath = regexp.MustCompile(`(?i)(^|/)(vendor|node_modules|dist)/|(^|[/._-])(generated|gen)[/._-]|` +
		`\.(min\.js|min\.css|map|pb\.go)$`)
	derivedLine = regexp.MustCompile(`(?i)generated.{0,200}do not (edit|modify)|@generated|auto-?generated`)
)

// looksDerived reports whether a file says that a program wrote it. Unlike
// FileDiff.Generated, this comes from the change itself, whose author could fake it.
func looksDerived(file gitwt.FileDiff) bool {
	const headerLines = 10
	if derivedPath.MatchString(file.Path) {
		return true
	}
	if len(file.Hunks) == 0 || file.Hunks[0].NewStart != 1 {
		return false
	}
	read := 0
	for line := range file.Hunks[0].Lines() {
		read++
		if read > headerLines {
			break
		}
		if derivedLine.MatchString(line.Text) {
			return true
		}
	}
	return false
}

func rank(file gitwt.FileDiff, size int) int {
	switch {
	case file.Status == gitwt.Deleted:
		return rankRemoved
	case looksDerived(file):
		return rankDerived
	case size > partBytes:
		return rankBulky
	case prosePath.MatchString(file.Path):
		return rankProse
	case inspect.IsTest(file.Path, nil):
		return rankTest
	}
	return rankSource
}

// Split plans the reading: source first, and each file in one part unless it is larger than that.
func (c *Change) Split() Plan {
	type entry struct{ file, size, rank int }
	var entries []entry
	plan := Plan{Parts: []Part{nil}}
	for i, file := range c.fresh {
		e := entry{file: i, size: headingBytes(file)}
		for _, line := range shownLines(file) {
			e.size += lineBytes(line)
		}
		e.rank = rank(file, e.size)
		huge := e.rank != rankRemoved && (e.size > maxFileBytes || file.Added+file.Deleted > maxFileLines)
		switch {
		case file.Lockfile || file.Generated || file.Binary || e.rank == rankDerived && (huge || e.size > partBytes):
			plan.Skipped = append(plan.Skipped, file.Path)
		case huge:
			plan.Unread = append(plan.Unread, file.Path)
		default:
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })

	room := partBytes
	for _, e := range entries {
		if e.size > room && room < partBytes {
			plan.Parts, room = append(plan.Parts, nil), partBytes
		}
		room = plan.add(c.fresh[e.file], e.file, room)
	}
	for _, part := range plan.Parts[min(len(plan.Parts), maxParts):] {
		plan.MarkUnread(part)
	}
	plan.Parts = plan.Parts[:min(len(plan.Parts), maxParts)]
	return plan
}

// add puts a file into the last part, and further ones if need be. It returns the room that is left.
func (p *Plan) add(file gitwt.FileDiff, index, room int) int {
	piece := Piece{Path: file.Path, File: index}
	keep := func() { p.Parts[len(p.Parts)-1] = append(p.Parts[len(p.Parts)-1], piece) }
	room -= headingBytes(file)
	for at, line := range shownLines(file) {
		if lineBytes(line) > room {
			keep()
			p.Parts, piece.From, room = append(p.Parts, nil), at, partBytes-headingBytes(file)
		}
		piece.To, room = at+1, room-lineBytes(line)
	}
	keep()
	return room
}

// MarkUnread notes that a part is not read.
func (p *Plan) MarkUnread(part Part) {
	for _, piece := range part {
		if !slices.Contains(p.Unread, piece.Path) {
			p.Unread = append(p.Unread, piece.Path)
		}
	}
}
