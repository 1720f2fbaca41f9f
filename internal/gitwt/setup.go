package gitwt

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/dirs"
)

// setupProducts is what a repository's setup command did to a tree.
type setupProducts struct {
	Tree     string   // the files after setup; keeps their blobs from being pruned
	Changes  []change // all that setup changed
	InEffect []change // those that are laid over the present commit
	// Unstaged holds ignored files and, with a final slash, directories that are
	// ignored, empty or repositories.
	Unstaged map[string]bool
	Ended    time.Time
	Inputs   map[string]bool // the tracked files that setup has read
}

// IsSetUp reports whether MarkSetUp was called since the tree was built.
func (t *Tree) IsSetUp() bool { return t.state.Setup.Tree != "" }

// MarkSetUp takes every uncommitted difference in the tree for a product of
// setup. Such a file survives Checkout, and stays out of commits until it changes.
func (t *Tree) MarkSetUp(ctx context.Context) error {
	dirs.Unlock(t.Dir()) // or the tree could not be copied
	ended := time.Now()
	inputs, err := t.readSinceWatched(ctx)
	if err != nil {
		return err
	}
	if _, _, err := t.stage(ctx); err != nil {
		return fmt.Errorf("record what setup made: %w", err)
	}
	tree, err := trimmed(t.git(ctx, diskIndex, nil, "write-tree"))
	if err != nil {
		return err
	}
	changes, err := t.mirror.changes(ctx, t.state.Content, tree)
	if err != nil {
		return err
	}
	rest, err := t.git(ctx, diskIndex, nil, "ls-files", "-z", "--others", "--directory")
	if err != nil {
		return err
	}
	t.state.Setup = setupProducts{Tree: tree, Changes: changes, InEffect: changes, Unstaged: map[string]bool{}, Ended: ended, Inputs: inputs}
	for _, name := range records(rest) {
		t.state.Setup.Unstaged[name] = true
	}
	return t.save()
}

// leftBySetup reports whether an untracked file or repository is setup's and
// untouched. It keeps them out of a commit that stops ignoring them.
func (t *Tree) leftBySetup(name string) bool {
	unstaged := t.state.Setup.Unstaged
	if !unstaged[name] && !slices.ContainsFunc(parents(name), func(dir string) bool { return unstaged[dir+"/"] }) {
		return false
	}
	if strings.HasSuffix(name, "/") && unstaged[name] {
		return true // a repository, whose time says nothing of its files
	}
	// Unlike the time of modification, the time of change tells of a file moved here.
	var stat unix.Stat_t
	err := unix.Lstat(t.path(name), &stat)
	return err == nil && !time.Unix(stat.Ctim.Unix()).After(t.state.Setup.Ended)
}

// withSetup lays setup's changes over a commit or tree, except at the paths that the commit has
// changed too. It returns the resulting tree, and those of the changes that are in it.
func (t *Tree) withSetup(ctx context.Context, content string) (string, []change, error) {
	if len(t.state.Setup.Changes) == 0 {
		return content, nil, nil
	}
	entries, err := t.mirror.entries(ctx, content)
	if err != nil {
		return "", nil, err
	}
	fitting := fittingChanges(t.state.Setup.Changes, entries)
	after := map[string]entry{}
	for _, c := range fitting {
		after[c.Path] = c.New
	}
	tree, err := t.mirror.treeWith(ctx, content, after)
	return tree, fitting, err
}

// fittingChanges returns the changes that apply to entries and displace none of the others.
func fittingChanges(changes []change, entries map[string]entry) []change {
	fitting := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return entries[c.Path] != c.Old })
	others := maps.Clone(entries)
	for _, c := range fitting {
		delete(others, c.Path)
	}
	isDir := map[string]bool{}
	for name := range others {
		for _, dir := range parents(name) {
			isDir[dir] = true
		}
	}
	isFile := func(name string) bool { return others[name] != entry{} }
	return slices.DeleteFunc(fitting, func(c change) bool {
		return isDir[c.Path] || slices.ContainsFunc(parents(c.Path), isFile)
	})
}
