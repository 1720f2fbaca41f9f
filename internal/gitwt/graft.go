package gitwt

import (
	"context"
	"os"
	"slices"
)

// Graft returns the tree of base with some paths as they are in sha.
func (m *Mirror) Graft(ctx context.Context, base, sha string, paths []string) (string, error) {
	changes, err := m.changes(ctx, base, sha)
	if err != nil {
		return "", err
	}
	paths = slices.Sorted(slices.Values(paths))
	taken := map[string]entry{}
	for _, c := range changes {
		if _, wanted := slices.BinarySearch(paths, c.Path); wanted {
			taken[c.Path] = c.New
		}
	}
	return m.treeWith(ctx, base, taken)
}

// treeWith returns a commit's or tree's tree with some entries replaced, where a zero entry removes its path.
func (m *Mirror) treeWith(ctx context.Context, base string, replaced map[string]entry) (string, error) {
	scratch, err := m.store.scratchDir()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	t := &Tree{mirror: m, dir: scratch, state: treeState{Head: base}}
	if err := os.Mkdir(t.Dir(), 0o700); err != nil {
		return "", fileError("build a tree", err)
	}
	if _, err := t.git(ctx, draftIndex, nil, "read-tree", base); err != nil {
		return "", err
	}
	if err := t.setEntries(ctx, draftIndex, replaced); err != nil {
		return "", err
	}
	return trimmed(t.git(ctx, draftIndex, nil, "write-tree"))
}
