package gitwt

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// Merge returns the tree of the automatic merge of base into head, markers and all, and its conflicted paths.
func (m *Mirror) Merge(ctx context.Context, head, base string) (tree string, conflicts []string, err error) {
	if err := checkSHAs(head, base); err != nil {
		return "", nil, err
	}
	out, err := m.git(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", head, base)
	if err != nil && (!exitedWithNo(err) || len(out) == 0) {
		return "", nil, err
	}
	all := records(out)
	return all[0], all[1:], nil
}

// Resolution is how a commit differs from the automatic merge.
type Resolution struct {
	Conflicts []string // the paths that git could not merge
	Edited    []string // the paths that differ from what git made of them
	Stray     []string // those of Edited that were not in conflict
	Marked    []string // the paths that still hold conflict markers
}

// Resolution compares sha with the automatic merge of base into head.
func (m *Mirror) Resolution(ctx context.Context, head, base, sha string) (Resolution, error) {
	merged, conflicts, err := m.Merge(ctx, head, base)
	if err != nil {
		return Resolution{}, err
	}
	edits, err := m.changes(ctx, merged, sha)
	if err != nil {
		return Resolution{}, err
	}
	result := Resolution{Conflicts: conflicts}
	for _, edit := range edits {
		result.Edited = append(result.Edited, edit.Path)
		// Git parks a file whose path is taken as "<path>~<commit>"; moving it back is no stray edit.
		inConflict := func(name string) bool { return name == edit.Path || strings.HasPrefix(name, edit.Path+"~") }
		if !slices.ContainsFunc(conflicts, inConflict) {
			result.Stray = append(result.Stray, edit.Path)
		}
	}
	result.Marked, err = m.marked(ctx, head, base, sha)
	return result, err
}

var conflictMarker = regexp.MustCompile(`^(<{7,}|>{7,}|\|{7,})( |\r?$)|^={7}\r?$`)

// marked lists the files with a conflict marker that neither side had, so that a
// file which only describes conflicts is not taken for one.
func (m *Mirror) marked(ctx context.Context, head, base, sha string) ([]string, error) {
	type place struct {
		path string
		line int
	}
	newTo := map[place]int{}
	var paths []string
	for _, side := range []string{head, base} {
		files, err := m.plainDiff(ctx, side, sha)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			for line := range file.Lines() {
				if line.IsAdded() && conflictMarker.MatchString(line.Text) {
					at := place{file.Path, line.New}
					if newTo[at]++; newTo[at] == 2 {
						paths = append(paths, file.Path)
					}
				}
			}
		}
	}
	return slices.Compact(paths), nil
}
