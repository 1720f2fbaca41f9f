package gitwt

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
)

// setupProducts is what a repository's setup command did to a tree, apart from
// ignored files.
type setupProducts struct {
	Tree     string   // the files after setup; keeps their blobs from being pruned
	Changes  []change // all that setup changed
	InEffect []change // those that are laid over the present commit
	Dirs     []string // untracked directories, each with a final slash
	Nested   []string // repositories
}

// IsSetUp reports whether MarkSetUp was called since the tree was built.
func (t *Tree) IsSetUp() bool { return t.state.Setup.Tree != "" }

// MarkSetUp takes every uncommitted difference in the tree for a product of
// setup. Such a file survives Reset, and stays out of commits until it changes.
func (t *Tree) MarkSetUp(ctx context.Context) error {
	_, nested, err := t.stage(ctx)
	if err != nil {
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
	dirs, err := t.git(ctx, diskIndex, nil, "ls-files", "-z", "--others", "--directory", "--exclude-standard")
	if err != nil {
		return err
	}
	t.state.Setup = setupProducts{Tree: tree, Changes: changes, InEffect: changes, Dirs: records(dirs), Nested: nested}
	return t.publishWithoutSetup(ctx)
}

// publishWithoutSetup publishes a tree whose index holds its content and setup's products.
func (t *Tree) publishWithoutSetup(ctx context.Context) error {
	before := map[string]entry{}
	for _, c := range t.state.Setup.InEffect {
		before[c.Path] = c.Old
	}
	if err := t.draft(ctx, before); err != nil {
		return err
	}
	return t.publish(draftIndex)
}

// withSetup lays setup's changes over a commit or tree, except where that has
// changed the same path. It returns the resulting tree and the changes in it.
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
	if _, err := t.git(ctx, draftIndex, nil, "read-tree", content); err != nil {
		return "", nil, err
	}
	if err := t.setEntries(ctx, draftIndex, after); err != nil {
		return "", nil, err
	}
	tree, err := trimmed(t.git(ctx, draftIndex, nil, "write-tree"))
	return tree, fitting, err
}

// fittingChanges returns the changes that apply to entries and displace none of the others.
func fittingChanges(changes []change, entries map[string]entry) []change {
	fitting := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return entries[c.Path] != c.Old })
	others := maps.Clone(entries)
	for _, c := range fitting {
		delete(others, c.Path)
	}
	dirs := map[string]bool{}
	for name := range others {
		for _, dir := range parents(name) {
			dirs[dir] = true
		}
	}
	isFile := func(name string) bool { return others[name] != entry{} }
	return slices.DeleteFunc(fitting, func(c change) bool {
		return dirs[c.Path] || slices.ContainsFunc(parents(c.Path), isFile)
	})
}

// parents returns the directories above a path, nearest first.
func parents(name string) []string {
	var dirs []string
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
