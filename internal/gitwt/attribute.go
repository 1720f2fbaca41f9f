package gitwt

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// Attribute returns the value of a git attribute at a commit or tree, for those
// of the paths that have it specified. The paths need not exist. As in git,
// "name" gives the value "set" and "-name" gives "unset". The attributes that
// plainAttributes overrides cannot be read.
func (m *Mirror) Attribute(ctx context.Context, sha, name string, paths []string) (map[string]string, error) {
	if err := checkSHAs(sha); err != nil || len(paths) == 0 {
		return nil, err
	}
	// Before version 2.40, git reads attributes from an index but not from a commit.
	dir, err := m.store.scratchDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	if _, err := m.run(ctx, command{env: env, args: []string{"read-tree", sha}}); err != nil {
		return nil, err
	}
	out, err := m.run(ctx, command{
		env:   env,
		args:  []string{"check-attr", "--cached", "-z", "--stdin", name},
		stdin: joinRecords(paths),
	})
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for answer := range slices.Chunk(records(out), 3) {
		if answer[2] != "unspecified" {
			values[answer[0]] = answer[2]
		}
	}
	return values, nil
}
