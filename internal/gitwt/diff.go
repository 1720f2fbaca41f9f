package gitwt

import (
	"context"
	"errors"
	"iter"
	"strings"
)

// Status is what happened to a file.
type Status string

// The statuses of a file in a diff.
const (
	Added    Status = "added"
	Deleted  Status = "deleted"
	Modified Status = "modified"
	Renamed  Status = "renamed"
)

// FileDiff is the change to one file.
type FileDiff struct {
	Path      string // for a deleted file, the path that it had
	OldPath   string // differs from Path only after a rename
	Status    Status
	Binary    bool
	Lockfile  bool
	Generated bool // by what was known before the change
	Added     int
	Deleted   int
	Hunks     []Hunk

	before, after entry
}

// Hunk is a run of changed lines with three lines of context around them.
type Hunk struct {
	Section            string // the enclosing function, as git guesses it
	OldStart           int
	NewStart, NewLines int
	// Body is the lines as git prints them, in pieces. A value for each line could take fifty times their size.
	Body []string
}

// Lines yields the hunk's lines.
func (h Hunk) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		oldNumber, newNumber := h.OldStart, h.NewStart
		for _, piece := range h.Body {
			for text := range strings.Lines(piece) {
				if text[0] == '\\' { // "No newline at end of file"
					continue
				}
				line := Line{Text: strings.TrimSuffix(text[1:], "\n")}
				if text[0] != '+' {
					line.Old, oldNumber = oldNumber, oldNumber+1
				}
				if text[0] != '-' {
					line.New, newNumber = newNumber, newNumber+1
				}
				if !yield(line) {
					return
				}
			}
		}
	}
}

// Line is one line of a hunk.
type Line struct {
	Old, New int    // its numbers; Old is zero for an added line and New for a deleted one
	Text     string // without the final newline
}

// IsAdded reports whether the change adds the line.
func (l Line) IsAdded() bool { return l.Old == 0 }

// IsDeleted reports whether the change deletes the line.
func (l Line) IsDeleted() bool { return l.New == 0 }

// BlobID names the content after the change. It is empty for a deletion or a submodule.
func (f FileDiff) BlobID() string {
	if !f.after.isBlob() {
		return ""
	}
	return f.after.ID
}

// IsNestedRepository reports whether the change leaves a repository at the path that is no submodule.
func (f FileDiff) IsNestedRepository() bool { return f.after.isNested() }

// IsSubmodule reports whether the path is a submodule before or after the change.
func (f FileDiff) IsSubmodule() bool {
	return f.before.Mode == modeGitlink || f.after.Mode == modeGitlink && !f.after.isNested()
}

// Lines yields the lines of all hunks.
func (f FileDiff) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for _, hunk := range f.Hunks {
			for line := range hunk.Lines() {
				if !yield(line) {
					return
				}
			}
		}
	}
}

// Diff compares two commits, file by file. For a pull request, base is the
// merge base. The error is ErrTooLarge above 64 MiB of text.
func (m *Mirror) Diff(ctx context.Context, base, sha string) ([]FileDiff, error) {
	return m.DiffTrusting(ctx, base, sha, base)
}

// DiffTrusting is Diff, but takes the attributes that mark files as generated from the commit trusted.
func (m *Mirror) DiffTrusting(ctx context.Context, base, sha, trusted string) ([]FileDiff, error) {
	files, err := m.plainDiff(ctx, base, sha)
	if err != nil {
		return nil, err
	}
	return files, m.markGenerated(ctx, files, base, trusted)
}

// plainDiff leaves Lockfile and Generated unset.
func (m *Mirror) plainDiff(ctx context.Context, base, sha string) ([]FileDiff, error) {
	var parser diffParser
	if _, err := m.patch(ctx, base, sha, command{args: []string{"--raw", "-z"}, stream: parser.read}); err != nil {
		return nil, err
	}
	if parser.broken || len(parser.sections) > 0 {
		return nil, errors.New("parse the diff: its patch does not match its list of files")
	}
	return parser.files, nil
}
