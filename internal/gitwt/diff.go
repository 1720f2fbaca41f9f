package gitwt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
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
	NewStart, NewLines int
	Lines              []Line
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

// lines yields the lines of all hunks.
func (f FileDiff) lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for _, hunk := range f.Hunks {
			for _, line := range hunk.Lines {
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
	out, err := m.patch(ctx, base, sha, maxOutput, "--raw", "-z")
	if err != nil {
		return nil, err
	}
	files, err := parseDiff(out)
	if err != nil {
		return nil, fmt.Errorf("parse the diff: %w", err)
	}
	return files, nil
}

// Patch returns a diff for reading. Beyond limit bytes it is cut at a line, and
// a last line says so.
func (m *Mirror) Patch(ctx context.Context, base, sha string, limit int) (string, error) {
	out, err := m.patch(ctx, base, sha, limit)
	if errors.Is(err, ErrTooLarge) {
		out, err = out[:bytes.LastIndexByte(out, '\n')+1], nil
		out = fmt.Appendf(out, "[The diff is longer than %d bytes. The rest is left out.]\n", limit)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(string(out), "\x00", "\uFFFD"), "\uFFFD"), err
}

// FullPatch returns a diff that "git apply" accepts, binary files included, or
// ErrTooLarge above limit bytes.
func (m *Mirror) FullPatch(ctx context.Context, base, sha string, limit int) ([]byte, error) {
	out, err := m.patch(ctx, base, sha, limit, "--binary")
	if err != nil {
		return nil, err
	}
	return out, nil
}

func (m *Mirror) patch(ctx context.Context, base, sha string, limit int, options ...string) ([]byte, error) {
	if err := checkSHAs(base, sha); err != nil {
		return nil, err
	}
	args := append([]string{"diff-tree", "-r", "--patch", "--find-renames", "--ignore-submodules=none"}, options...)
	return m.run(ctx, command{args: append(args, base, sha, "--"), limit: limit})
}

// parseDiff reads git's raw listing and the patch that follows it. Names come
// from the listing, because those in a patch can be ambiguous.
func parseDiff(out []byte) ([]FileDiff, error) {
	listing, patch, _ := bytes.Cut(out, []byte("\x00\x00"))
	sections := bytes.Split(patch, []byte("\ndiff --git "))
	var files []FileDiff
	for rest := records(listing); len(rest) >= 2; rest = rest[2:] {
		field := strings.Fields(strings.TrimPrefix(rest[0], ":"))
		file := FileDiff{
			Path: rest[1], OldPath: rest[1], Status: Modified,
			before: newEntry(field[0], field[2]), after: newEntry(field[1], field[3]),
		}
		count := 1
		switch field[4][0] {
		case 'A':
			file.Status = Added
		case 'D':
			file.Status = Deleted
		case 'R':
			file.Status, file.Path, rest = Renamed, rest[2], rest[1:]
		case 'T':
			count = 2 // a change of type is shown as a deletion and an addition
		}
		if len(sections) < count {
			return nil, io.ErrUnexpectedEOF
		}
		for _, section := range sections[:count] {
			if err := file.parseSection(section); err != nil {
				return nil, err
			}
		}
		files, sections = append(files, file), sections[count:]
	}
	return files, nil
}

func (f *FileDiff) parseSection(section []byte) error {
	start := bytes.Index(section, []byte("\n@@ "))
	if start < 0 {
		f.Binary = f.Binary || bytes.Contains(section, []byte("\nBinary files "))
		return nil
	}
	parsed, _, err := gitdiff.Parse(io.MultiReader(
		strings.NewReader("diff --git a/f b/f\n--- a/f\n+++ b/f"),
		bytes.NewReader(bytes.TrimSuffix(section[start:], []byte("\n"))),
		strings.NewReader("\n")))
	if err != nil {
		return err
	}
	for _, fragment := range parsed[0].TextFragments {
		f.Added += int(fragment.LinesAdded)
		f.Deleted += int(fragment.LinesDeleted)
		f.Hunks = append(f.Hunks, newHunk(fragment))
	}
	return nil
}

func newHunk(fragment *gitdiff.TextFragment) Hunk {
	hunk := Hunk{
		Section:  fragment.Comment,
		NewStart: int(fragment.NewPosition), NewLines: int(fragment.NewLines),
		Lines: make([]Line, len(fragment.Lines)),
	}
	oldNumber, newNumber := int(fragment.OldPosition), hunk.NewStart
	for i, line := range fragment.Lines {
		hunk.Lines[i].Text = strings.TrimSuffix(line.Line, "\n")
		if line.Old() {
			hunk.Lines[i].Old = oldNumber
			oldNumber++
		}
		if line.New() {
			hunk.Lines[i].New = newNumber
			newNumber++
		}
	}
	return hunk
}
