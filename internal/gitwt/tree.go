package gitwt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/work"
)

// The files beside a tree's work directory.
const (
	stateFile  = "state"
	diskIndex  = "index"  // what is on disk, setup's products included
	draftIndex = "draft"  // scratch, for building trees
	sparedFile = "spared" // scratch: the patterns that `git clean` is to leave alone
)

// Tree is a clone for an agent or a command. One goroutine uses it at a time,
// and only while nothing runs in its sandbox.
type Tree struct {
	mirror *Mirror
	dir    string
	state  treeState
}

// treeState is stored with gob, because a path need not be valid UTF-8.
type treeState struct {
	RepoID  int64
	Head    string
	Content string // what the files were made from: Head, or the tree of an open merge
	Setup   setupProducts

	Submodules map[string]string  // by path, the stamp of what is in it
	Objects    []string           // the submodules' object directories
	Large      map[string]Pointer // by path, the LFS files that stand in for their pointers
}

// Layout is what a tree is to show.
type Layout struct {
	Clone
	Filling
	Head string
	// Content, if set, is a tree that the files show in place of Head's: that of an open merge.
	Content string
}

// Checkout makes the named tree show a layout. An existing tree of that name keeps
// only its ignored files and setup's products; one that cannot be reused is built anew.
func (m *Mirror) Checkout(ctx context.Context, name string, layout Layout) (*Tree, error) {
	layout.Content = cmp.Or(layout.Content, layout.Head)
	if err := errors.Join(checkTreeName(name), layout.check(), checkSHAs(layout.Head, layout.Content)); err != nil {
		return nil, err
	}
	if has, err := m.Has(ctx, layout.Head); err != nil || !has {
		return nil, fmt.Errorf("check out %s: %w", layout.Head, cmp.Or(err, ErrNoCommit))
	}
	t, err := m.Open(ctx, name)
	if err != nil && !errors.Is(err, ErrNoTree) {
		return nil, err
	}
	if err == nil {
		if err = t.layOut(ctx, layout); err == nil {
			return t, nil
		}
		if ctx.Err() != nil || work.ShortageIn(err) != nil { // a new tree would fail in the same way
			return nil, err
		}
	}
	if err := m.store.RemoveTree(name); err != nil {
		return nil, err
	}
	t = &Tree{mirror: m, dir: m.store.TreeDir(name), state: treeState{RepoID: m.id}}
	if err := os.MkdirAll(t.Dir(), 0o755); err != nil {
		return nil, fileError("create tree "+name, err)
	}
	if err := t.layOut(ctx, layout); err != nil {
		return nil, errors.Join(fmt.Errorf("check out %s: %w", layout.Head, err), m.store.RemoveTree(name))
	}
	return t, nil
}

// Open returns the named tree as it was left, uncommitted edits included. The
// error is ErrNoTree if it is absent, incomplete or of another repository.
func (m *Mirror) Open(ctx context.Context, name string) (*Tree, error) {
	if err := checkTreeName(name); err != nil {
		return nil, err
	}
	absent := fmt.Errorf("%w: %s", ErrNoTree, name)
	t := &Tree{mirror: m, dir: m.store.TreeDir(name)}
	var err error
	if t.state, err = readState(t.dir); err != nil || t.state.RepoID != m.id || !exists(t.Dir()) || !exists(t.file(diskIndex)) {
		return nil, absent
	}
	if has, err := m.Has(ctx, t.state.Head); err != nil || !has {
		return nil, cmp.Or(err, absent)
	}
	return t, nil
}

// CopyTree makes one tree a copy of another, which it only reads. Check the copy out before it is used.
func (m *Mirror) CopyTree(ctx context.Context, from, to string) error {
	original, err := m.Open(ctx, from)
	if err != nil {
		return err
	}
	if err := m.store.RemoveTree(to); err != nil {
		return err
	}
	t := &Tree{mirror: m, dir: m.store.TreeDir(to), state: original.state}
	err = os.Mkdir(t.dir, 0o755)
	for _, part := range []string{"work", diskIndex} {
		if err == nil {
			err = dirs.Copy(ctx, original.file(part), t.file(part))
		}
	}
	if err != nil {
		return fileError("copy tree "+from, err)
	}
	// Every file has a new inode, which git would take for an edit.
	if err := t.refreshIndex(ctx); err != nil {
		return err
	}
	t.state.Setup.Ended = time.Now()
	return t.save()
}

// refreshIndex has git look at the files whose times have changed, so that it takes them for unedited again.
func (t *Tree) refreshIndex(ctx context.Context) error {
	_, err := t.git(ctx, diskIndex, nil, "update-index", "-q", "--ignore-submodules", "--refresh")
	return err
}

// Dir is the directory with the files, the only one that a sandbox may write.
func (t *Tree) Dir() string { return t.file("work") }

// ReadOnly lists the directories that a sandbox must show, read-only and at the
// same paths, for git to work in Dir.
func (t *Tree) ReadOnly() []string { return append([]string{t.mirror.objects()}, t.state.Objects...) }

// Head is the commit last checked out or made.
func (t *Tree) Head() string { return t.state.Head }

// path locates one of the repository's files.
func (t *Tree) path(name string) string { return filepath.Join(t.Dir(), name) }

// file locates something of the daemon's own, beside the repository's files.
func (t *Tree) file(name string) string { return filepath.Join(t.dir, name) }

func (t *Tree) git(ctx context.Context, index string, stdin []byte, args ...string) ([]byte, error) {
	return t.run(ctx, t.command(index, stdin, args...))
}

// command works on the tree's files with the mirror's git directory and a private index.
func (t *Tree) command(index string, stdin []byte, args ...string) command {
	_ = os.Remove(t.file(index + ".lock")) // with one user, a lock can only be stale
	return command{
		args:  args,
		stdin: stdin,
		dir:   t.Dir(),
		env:   []string{"GIT_WORK_TREE=" + t.Dir(), "GIT_INDEX_FILE=" + t.file(index)},
	}
}

// run tries again if the sandbox left something unreadable or read-only in the way.
func (t *Tree) run(ctx context.Context, c command) ([]byte, error) {
	out, err := t.mirror.run(ctx, c)
	if err != nil && strings.Contains(strings.ToLower(err.Error()), "permission denied") {
		dirs.Unlock(t.Dir())
		return t.mirror.run(ctx, c)
	}
	return out, err
}

// save stores the state, which makes the tree one that opens.
func (t *Tree) save() error {
	var state bytes.Buffer
	if err := gob.NewEncoder(&state).Encode(t.state); err != nil {
		return err
	}
	return fileError("record a tree", replaceFile(t.file(stateFile), state.Bytes()))
}

func readState(dir string) (treeState, error) {
	var state treeState
	content, err := os.ReadFile(filepath.Join(dir, stateFile))
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&state)
	}
	return state, err
}
