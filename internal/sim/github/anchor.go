package github

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const (
	left  = "LEFT"
	right = "RIGHT"
)

func (r *Repo) diff(args ...string) []*gitdiff.File {
	out := r.git(append([]string{"--literal-pathspecs", "diff", "--find-renames"}, args...)...)
	files, _, err := gitdiff.Parse(strings.NewReader(out + "\n"))
	if err != nil {
		r.s.failf("read a diff of %s: %w", r.fullName(), err)
	}
	return files
}

// anchorThreads places each comment on the real diff, or says in GitHub's words
// why one of them has no place there.
func (p *Pull) anchorThreads(commit string, comments []LineComment) ([]*thread, string) {
	if len(comments) == 0 {
		return nil, ""
	}
	files := p.repo.diff(p.baseSHA + "..." + commit)
	var threads []*thread
	for _, c := range comments {
		c.Side = cmp.Or(c.Side, right)
		at := slices.IndexFunc(files, func(f *gitdiff.File) bool { return cmp.Or(f.NewName, f.OldName) == c.Path })
		if at < 0 {
			return nil, "Path could not be resolved"
		}
		hunk, end := locate(files[at], c.Side, c.Line)
		if hunk == nil {
			return nil, "Line could not be resolved"
		}
		if c.StartLine != 0 {
			c.StartSide = cmp.Or(c.StartSide, c.Side)
			switch startHunk, start := locate(files[at], c.StartSide, c.StartLine); {
			case startHunk != hunk:
				return nil, "Pull request review thread start line must be part of the same hunk as the line."
			case start >= end:
				return nil, "Pull request review thread start line must precede the end line."
			}
		}
		shown := strings.TrimSpace(hunk.Header()) + "\n" + strings.Join(mapped(hunk.Lines[:end+1], gitdiff.Line.String), "")
		threads = append(threads, &thread{pull: p, anchor: c, commit: commit, hunk: strings.TrimSuffix(shown, "\n")})
	}
	return threads, ""
}

// locate returns the hunk that shows a line of one side, and its index there.
func locate(file *gitdiff.File, side string, line int) (*gitdiff.TextFragment, int) {
	for _, hunk := range file.TextFragments {
		number, onSide := hunk.NewPosition, gitdiff.Line.New
		if side == left {
			number, onSide = hunk.OldPosition, gitdiff.Line.Old
		}
		for at, l := range hunk.Lines {
			if !onSide(l) {
				continue
			}
			if number == int64(line) {
				return hunk, at
			}
			number++
		}
	}
	return nil, 0
}

// follow moves the thread with its lines from one head to the next, or marks it
// outdated if they changed.
func (t *thread) follow(from, to string) {
	if from == to || t.outdated || t.anchor.Side == left {
		return
	}
	first, last := int64(t.current(cmp.Or(t.anchor.StartLine, t.anchor.Line))), int64(t.current(t.anchor.Line))
	for _, file := range t.pull.repo.diff("--unified=0", from, to, "--", t.anchor.Path) {
		for _, hunk := range file.TextFragments {
			// A pure insertion has no old lines and comes after OldPosition.
			switch end := hunk.OldPosition + max(hunk.OldLines, 1) - 1; {
			case end < first:
				t.shift += int(hunk.NewLines - hunk.OldLines)
			case hunk.OldLines > 0 && hunk.OldPosition <= last:
				t.outdated = true
			}
		}
	}
}
