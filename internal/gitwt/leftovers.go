package gitwt

import (
	"context"
	"maps"
	"slices"
)

// Ignored lists the files that no commit will hold because they are ignored, apart from setup's.
func (t *Tree) Ignored(ctx context.Context) ([]string, error) {
	out, err := t.git(ctx, diskIndex, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	return slices.DeleteFunc(records(out), t.leftBySetup), err
}

// Rewritten returns the head's tree with the edits that were made to its files, as a formatter
// makes them. New and deleted files do not count, and neither do those that setup has changed.
// The result is empty if there is no such edit.
func (t *Tree) Rewritten(ctx context.Context) (tree string, err error) {
	found, err := t.survey(ctx)
	if err != nil {
		return "", err
	}
	bySetup := t.setupChanges()
	edited := slices.DeleteFunc(found.changed, func(name string) bool { return found.entries[name] == entry{} || bySetup[name] })
	if len(edited) == 0 {
		return "", nil
	}
	if err := t.draft(ctx, nil); err != nil {
		return "", err
	}
	if err := t.add(ctx, draftIndex, edited); err != nil {
		return "", err
	}
	onDisk, err := trimmed(t.git(ctx, draftIndex, nil, "write-tree"))
	if err != nil {
		return "", err
	}
	if tree, err = t.mirror.Graft(ctx, t.state.Head, onDisk, edited); err != nil {
		return "", err
	}
	// Git counts a file as edited when only its line endings are, and then stores it as it was.
	if changed, err := t.mirror.changes(ctx, t.state.Head, tree); err != nil || len(changed) == 0 {
		return "", err
	}
	return tree, nil
}

// Restore undoes all edits of the head's files, and leaves new files alone.
func (t *Tree) Restore(ctx context.Context) error {
	tree, err := trimmed(t.git(ctx, diskIndex, nil, "write-tree"))
	if err != nil {
		return err
	}
	if _, err := t.git(ctx, diskIndex, nil, "read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	return t.placeLarge(slices.Collect(maps.Values(t.state.Large)))
}
