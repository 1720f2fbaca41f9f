package gitwt

import (
	"context"
	"strings"
)

// The modes of entries.
const (
	modeAbsent     = "000000"
	modeFile       = "100644"
	modeExecutable = "100755"
	modeSymlink    = "120000"
	modeGitlink    = "160000"
)

// entry is what a tree or an index holds at a path. The zero entry is nothing.
type entry struct {
	Mode, ID string
}

func newEntry(mode, id string) entry {
	if mode == modeAbsent {
		return entry{}
	}
	return entry{Mode: mode, ID: id}
}

// nestedEntry stands for a nested repository in a commit, where inspection finds
// it. Git has no entry for one without commits, and reading one's HEAD would
// mean trusting a .git that the sandbox wrote.
func nestedEntry(shaLength int) entry {
	return entry{Mode: modeGitlink, ID: strings.Repeat("e", shaLength)}
}

func (e entry) isNested() bool { return e == nestedEntry(len(e.ID)) }

func (e entry) isBlob() bool { return e != entry{} && e.Mode != modeGitlink }

// change is a path whose entry differs between two trees.
type change struct {
	Path     string
	Old, New entry
}

// changes compares two commits or trees, taking a rename for a deletion and an addition.
func (m *Mirror) changes(ctx context.Context, from, to string) ([]change, error) {
	if err := checkSHAs(from, to); err != nil {
		return nil, err
	}
	out, err := m.git(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return nil, err
	}
	var all []change
	for rest := records(out); len(rest) >= 2; rest = rest[2:] {
		field := strings.Fields(strings.TrimPrefix(rest[0], ":"))
		all = append(all, change{Path: rest[1], Old: newEntry(field[0], field[2]), New: newEntry(field[1], field[3])})
	}
	return all, nil
}

// entries returns every file, symlink and gitlink of a commit or tree, by path.
func (m *Mirror) entries(ctx context.Context, sha string) (map[string]entry, error) {
	out, err := m.git(ctx, "ls-tree", "-r", "-z", sha)
	if err != nil {
		return nil, err
	}
	all := map[string]entry{}
	for _, record := range records(out) {
		about, name, _ := strings.Cut(record, "\t")
		field := strings.Fields(about)
		all[name] = entry{Mode: field[0], ID: field[2]}
	}
	return all, nil
}

// Changed lists the paths that differ between two commits or trees. A rename gives both.
func (m *Mirror) Changed(ctx context.Context, from, to string) ([]string, error) {
	changes, err := m.changes(ctx, from, to)
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths, err
}
