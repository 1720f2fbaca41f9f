package gitwt

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// Head returns the commit of a branch as last fetched, or ErrNoBranch or ErrEmpty.
func (m *Mirror) Head(ctx context.Context, branch string) (string, error) {
	if err := checkBranch(branch); err != nil {
		return "", err
	}
	out, err := m.git(ctx, "for-each-ref", "--count=1", "--format=%(objectname) %(refname)", branchRefs+branch)
	if err != nil {
		return "", err
	}
	if sha, ref, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), " "); ref == branchRefs+branch {
		return sha, nil
	}
	if out, err = m.git(ctx, "for-each-ref", "--count=1", branchRefs); err != nil {
		return "", err
	}
	if len(out) == 0 {
		return "", ErrEmpty
	}
	return "", fmt.Errorf("%w: %s", ErrNoBranch, branch)
}

// Has reports whether the mirror holds a commit.
func (m *Mirror) Has(ctx context.Context, sha string) (bool, error) {
	if err := checkSHAs(sha); err != nil || !m.isWhole() {
		return false, err
	}
	return yesOrNo(m.git(ctx, "rev-parse", "--quiet", "--verify", sha+"^{commit}"))
}

// IsAncestor reports whether sha is ancestor or descends from it.
func (m *Mirror) IsAncestor(ctx context.Context, ancestor, sha string) (bool, error) {
	if err := checkSHAs(ancestor, sha); err != nil {
		return false, err
	}
	return yesOrNo(m.git(ctx, "merge-base", "--is-ancestor", ancestor, sha))
}

// MergeBase returns the best common ancestor of two commits, or ErrUnrelated.
func (m *Mirror) MergeBase(ctx context.Context, a, b string) (string, error) {
	if err := checkSHAs(a, b); err != nil {
		return "", err
	}
	sha, err := trimmed(m.git(ctx, "merge-base", a, b))
	if exitedWithNo(err) {
		return "", ErrUnrelated
	}
	return sha, err
}

// Subjects returns the subjects of the last n commits up to sha, newest first
// and without merges.
func (m *Mirror) Subjects(ctx context.Context, sha string, n int) ([]string, error) {
	if err := checkSHAs(sha); err != nil {
		return nil, err
	}
	out, err := m.git(ctx, "log", "-z", "--no-merges", "--format=%s", "--max-count="+strconv.Itoa(n), sha, "--")
	if err != nil {
		return nil, err
	}
	return records(out), nil
}

// ReadFile returns a file at a commit, following symlinks that stay inside it.
// The error is ErrNoFile if there is no file, and ErrTooLarge above limit bytes.
func (m *Mirror) ReadFile(ctx context.Context, sha, name string, limit int) ([]byte, error) {
	if err := checkSHAs(sha); err != nil {
		return nil, err
	}
	if !filepath.IsLocal(name) || strings.Contains(name, "\x00") {
		return nil, fmt.Errorf("%w: %q is not a path inside the repository", ErrNoFile, name)
	}
	const headers = 8 << 10
	out, err := m.run(ctx, command{
		args:  []string{"cat-file", "--batch-command", "-z", "--follow-symlinks"},
		stdin: joinRecords([]string{"info " + sha, "contents " + sha + ":" + path.Clean(name)}),
		limit: limit + headers,
	})
	commit, rest, _ := bytes.Cut(out, []byte("\n"))
	header, content, _ := bytes.Cut(rest, []byte("\n"))
	var id string
	var size int
	_, notBlob := fmt.Sscanf(string(header), "%s blob %d", &id, &size)
	isBlob := notBlob == nil && checkSHAs(id) == nil
	switch {
	case isBlob && size > limit:
		return nil, fmt.Errorf("%s is %w: %d bytes, and the limit is %d", name, ErrTooLarge, size, limit)
	case err != nil:
		return nil, err
	case bytes.HasSuffix(commit, []byte(" missing")):
		return nil, fmt.Errorf("%w: %s", ErrNoCommit, sha)
	case !isBlob:
		return nil, fmt.Errorf("%w: %s", ErrNoFile, name)
	}
	return content[:size], nil
}

// DirEntry is a file or directory at a commit.
type DirEntry struct {
	Path  string // from the top of the repository
	IsDir bool
}

// ReadDir lists a directory at a commit; "" is the top. One that is absent has no entries.
func (m *Mirror) ReadDir(ctx context.Context, sha, dir string) ([]DirEntry, error) {
	if err := checkSHAs(sha); err != nil {
		return nil, err
	}
	args := []string{"ls-tree", "-z", sha}
	if dir = path.Clean("/" + dir); dir != "/" {
		args = append(args, "--", dir[1:]+"/")
	}
	out, err := m.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	var entries []DirEntry
	for _, record := range records(out) {
		about, name, _ := strings.Cut(record, "\t")
		entries = append(entries, DirEntry{Path: name, IsDir: strings.Contains(about, " tree ")})
	}
	return entries, nil
}

// Describe names a commit after its nearest tag, as a build that takes its version from tags does.
func (m *Mirror) Describe(ctx context.Context, sha string) (string, error) {
	if err := checkSHAs(sha); err != nil {
		return "", err
	}
	// An abbreviation would grow with the mirror.
	return trimmed(m.git(ctx, "describe", "--tags", "--always", "--abbrev=0", sha))
}

// FirstParent returns the commit that sha was made on. For a merge, that is the branch as it was before.
func (m *Mirror) FirstParent(ctx context.Context, sha string) (string, error) {
	if err := checkSHAs(sha); err != nil {
		return "", err
	}
	return trimmed(m.git(ctx, "rev-parse", "--verify", sha+"^"))
}
