package gitwt

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// blobSizes returns the size of each blob, by id.
func (m *Mirror) blobSizes(ctx context.Context, ids []string) (map[string]int, error) {
	sizes := map[string]int{}
	if len(ids) == 0 {
		return sizes, nil
	}
	out, err := m.run(ctx, command{
		args:  []string{"cat-file", "-z", "--batch-check=%(objectname) %(objectsize)"},
		stdin: joinRecords(ids),
	})
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out)) {
		id, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if sizes[id], err = strconv.Atoi(size); err != nil {
			return nil, m.missingObject(id)
		}
	}
	return sizes, nil
}

// blobs returns the content of each blob, by id.
func (m *Mirror) blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	contents := map[string][]byte{}
	if len(ids) == 0 {
		return contents, nil
	}
	rest, err := m.run(ctx, command{args: []string{"cat-file", "-z", "--batch=%(objectsize)"}, stdin: joinRecords(ids)})
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		header, body, _ := bytes.Cut(rest, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(body) {
			return nil, m.missingObject(id)
		}
		contents[id], rest = body[:size], body[size+1:]
	}
	return contents, nil
}

// missingObject reports an object that is absent although a tree names it.
func (m *Mirror) missingObject(id string) error {
	m.suspect.Store(true)
	return fmt.Errorf("%w: object %s is missing", ErrDamaged, id)
}

// Blob is a file or symlink of a commit, without its content.
type Blob struct {
	Path, ID   string
	Size       int
	IsSymlink  bool
	Executable bool // known only to Blobs
}

// Blobs returns all the files and symlinks of a commit.
func (m *Mirror) Blobs(ctx context.Context, sha string) (all []Blob, err error) {
	if err := checkSHAs(sha); err != nil {
		return nil, err
	}
	out, err := m.git(ctx, "ls-tree", "-r", "-l", "-z", sha)
	if err != nil {
		return nil, err
	}
	for _, record := range records(out) {
		about, name, _ := strings.Cut(record, "\t")
		field := strings.Fields(about)
		if mode, id := field[0], field[2]; mode != modeGitlink {
			size, err := strconv.Atoi(field[3])
			if err != nil {
				return nil, m.missingObject(id)
			}
			all = append(all, Blob{Path: name, ID: id, Size: size, IsSymlink: mode == modeSymlink, Executable: mode == modeExecutable})
		}
	}
	return all, nil
}

// ChangedBlobs returns the files and symlinks that sha adds to base or changes,
// sorted by path. Unlike Diff it reads no content, so it copes with any size.
func (m *Mirror) ChangedBlobs(ctx context.Context, base, sha string) ([]Blob, error) {
	changes, err := m.changes(ctx, base, sha)
	if err != nil {
		return nil, err
	}
	var changed []Blob
	var ids []string
	for _, c := range changes {
		if c.New.isBlob() {
			changed = append(changed, Blob{Path: c.Path, ID: c.New.ID, IsSymlink: c.New.Mode == modeSymlink})
			ids = append(ids, c.New.ID)
		}
	}
	sizes, err := m.blobSizes(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, blob := range changed {
		changed[i].Size = sizes[blob.ID]
	}
	return changed, nil
}

// ReadBlobs returns the content of each blob, by id. The error is ErrTooLarge above 64 MiB in all.
func (m *Mirror) ReadBlobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	if err := checkSHAs(ids...); err != nil {
		return nil, err
	}
	return m.blobs(ctx, ids)
}

// Symlinks returns the target of every symlink of a commit, by path.
func (m *Mirror) Symlinks(ctx context.Context, sha string) (map[string]string, error) {
	if err := checkSHAs(sha); err != nil {
		return nil, err
	}
	links, err := m.entries(ctx, sha)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(links, func(_ string, e entry) bool { return e.Mode != modeSymlink })
	var ids []string
	for _, link := range links {
		ids = append(ids, link.ID)
	}
	contents, err := m.blobs(ctx, ids)
	if err != nil {
		return nil, err
	}
	targets := map[string]string{}
	for name, link := range links {
		targets[name] = string(contents[link.ID])
	}
	return targets, nil
}
