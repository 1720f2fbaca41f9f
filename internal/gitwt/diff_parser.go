package gitwt

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// diffParser reads git's raw listing and the patch that follows it. Names come from the listing,
// because those in a patch can be ambiguous. Hunks share the memory of the pieces that it is given.
type diffParser struct {
	files    []FileDiff
	sections []*FileDiff // the file of each section of the patch that is still to come
	broken   bool

	listing string    // what has arrived of the listing, while that is incomplete
	file    *FileDiff // of the present section
	hunk    *Hunk     // nil among a section's headers
}

func (p *diffParser) read(piece string) {
	if p.files == nil {
		p.listing += piece
		listing, patch, complete := strings.Cut(p.listing, "\x00\x00")
		p.broken = !complete // until a later piece completes it
		if !complete {
			return
		}
		p.readListing(strings.Split(listing, "\x00"))
		piece = patch
	}
	from, at := 0, 0 // piece[from:at] is body that no hunk has yet
	keepBody := func() {
		if from < at {
			p.hunk.Body = append(p.hunk.Body, piece[from:at])
		}
	}
	for line := range strings.Lines(piece) {
		switch sign := line[0]; {
		case p.hunk == nil || sign == '@' || sign == 'd':
			keepBody()
			p.readHeader(line)
			from = at + len(line)
		case sign == '+':
			p.file.Added++
		case sign == '-':
			p.file.Deleted++
		}
		at += len(line)
	}
	keepBody()
}

func (p *diffParser) readListing(rest []string) {
	var owners []int
	for ; len(rest) >= 2; rest = rest[2:] {
		field := strings.Fields(strings.TrimPrefix(rest[0], ":"))
		file := FileDiff{Status: Modified, before: newEntry(field[0], field[2]), after: newEntry(field[1], field[3])}
		file.OldPath = rest[1]
		switch field[4][0] {
		case 'A':
			file.Status = Added
		case 'D':
			file.Status = Deleted
		case 'R':
			file.Status, rest = Renamed, rest[1:]
		case 'T': // a change of type is shown as a deletion and an addition
			owners = append(owners, len(p.files))
		}
		file.Path = rest[1]
		owners, p.files = append(owners, len(p.files)), append(p.files, file)
	}
	for _, owner := range owners {
		p.sections = append(p.sections, &p.files[owner])
	}
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,(\d+))? @@`)

func (p *diffParser) readHeader(line string) {
	p.hunk = nil
	switch opens := strings.HasPrefix(line, "diff --git "); {
	case opens && len(p.sections) > 0:
		p.file, p.sections = p.sections[0], p.sections[1:]
	case opens, p.file == nil:
		p.broken = true
	case strings.HasPrefix(line, "Binary files "):
		p.file.Binary = true
	case strings.HasPrefix(line, "@@ "):
		match := hunkHeader.FindStringSubmatch(line)
		if match == nil { // the output was cut here
			p.broken = true
			return
		}
		number := func(digits string) int {
			n, _ := strconv.Atoi(cmp.Or(digits, "1")) // a count of one is left out
			return n
		}
		p.file.Hunks = append(p.file.Hunks, Hunk{
			Section: strings.TrimSpace(line[len(match[0]):]), OldStart: number(match[1]), NewStart: number(match[2]), NewLines: number(match[3]),
		})
		p.hunk = &p.file.Hunks[len(p.file.Hunks)-1]
	}
}
