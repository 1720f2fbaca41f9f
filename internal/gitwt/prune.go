package gitwt

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
)

const (
	keptDir  = "kept" // in a mirror: an empty file for each commit in use, dated by its last use
	keptRefs = "refs/kept/"
)

// keep notes that a commit is in use. It costs no process and takes no lock.
func (m *Mirror) keep(sha string) error {
	return fileError("keep commit "+sha, m.writeNote(keptDir, sha, ""))
}

// Prune compacts the mirror. Besides the branches it keeps all that a tree
// needs, and every commit that was made, fetched, bundled or checked out within
// age, which must be longer than any run. Fetches wait for it.
func (m *Mirror) Prune(ctx context.Context, age time.Duration) error {
	return m.locked(ctx, func() error {
		if !m.isWhole() {
			return nil
		}
		m.removeStaleLocks()
		since := time.Now().Add(-age)
		m.pruneLarge(since)
		used, err := m.usedSince(since)
		if err != nil {
			return fileError("list the commits in use", err)
		}
		if err := m.pin(ctx, used); err != nil {
			return err
		}
		_, err = m.git(ctx, "gc", "--quiet", "--force", "--cruft", "--prune="+since.UTC().Format(time.RFC3339))
		return err
	})
}

// usedSince returns the objects to keep, and forgets those last used earlier.
func (m *Mirror) usedSince(since time.Time) ([]string, error) {
	notes, err := os.ReadDir(filepath.Join(m.dir, keptDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var used []string
	for _, note := range notes {
		if info, err := note.Info(); err == nil && info.ModTime().Before(since) {
			_ = os.Remove(filepath.Join(m.dir, keptDir, note.Name()))
		} else {
			used = append(used, note.Name())
		}
	}
	trees, err := m.store.Trees()
	for _, name := range trees {
		if state, err := readState(m.store.TreeDir(name)); err == nil && state.RepoID == m.id {
			used = append(used, state.Head, state.Content, state.Setup.Tree)
		}
	}
	return used, err
}

// pin makes the given objects, as far as they exist, the only ones with a ref
// besides the branches.
func (m *Mirror) pin(ctx context.Context, ids []string) error {
	old, err := m.git(ctx, "for-each-ref", "--format=%(refname)", keptRefs, "refs/pull/")
	if err != nil {
		return err
	}
	present, err := m.run(ctx, command{
		args:  []string{"cat-file", "--batch-check=%(objectname)"},
		stdin: []byte(strings.Join(ids, "\n") + "\n"),
	})
	if err != nil {
		return err
	}
	updates := map[string]string{}
	for ref := range strings.FieldsSeq(string(old)) {
		updates[ref] = "delete " + ref + "\n"
	}
	for id := range strings.SplitSeq(string(present), "\n") {
		if checkSHAs(id) == nil {
			updates[keptRefs+id] = "update " + keptRefs + id + " " + id + "\n"
		}
	}
	var script []byte
	for _, update := range updates {
		script = append(script, update...)
	}
	_, err = m.run(ctx, command{args: []string{"update-ref", "--stdin"}, stdin: script})
	return err
}

// Remove deletes the mirror and those of its submodules. Its trees are useless until it is fetched again.
func (m *Mirror) Remove(ctx context.Context) error {
	return m.locked(ctx, func() error {
		m.fetched = 0
		_ = os.Remove(m.attributesFile())
		return fileError("remove the mirror", errors.Join(dirs.Remove(m.dir), dirs.Remove(m.store.modulesDir(m.id))))
	})
}

// writeNote writes a file that is named after a commit into one of the mirror's directories.
func (m *Mirror) writeNote(dir, sha, content string) error {
	if err := os.MkdirAll(filepath.Join(m.dir, dir), 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(m.dir, dir, sha), []byte(content), 0o644)
}
