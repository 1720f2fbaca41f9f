package gitwt

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The files beside a tree's work directory.
const (
	stateFile  = "state"
	diskIndex  = "index" // what is on disk, setup's products included
	draftIndex = "draft" // scratch, for building trees
)

// Tree is a checkout for an agent. One goroutine uses it at a time, and only
// while nothing runs in its sandbox.
type Tree struct {
	mirror *Mirror
	name   string
	dir    string
	state  treeState
}

// treeState is stored with gob, because a path need not be valid UTF-8.
type treeState struct {
	RepoID  int64
	Branch  string
	Head    string
	Content string // what the files were made from: Head, or the tree of an open merge
	Setup   setupProducts
}

// Checkout makes the named tree show a commit on a branch. An existing tree of
// that name keeps only its ignored files and setup's products; one that cannot be
// reused is built anew.
func (m *Mirror) Checkout(ctx context.Context, name, branch, sha string) (*Tree, error) {
	if err := errors.Join(checkBranch(branch), checkSHAs(sha)); err != nil {
		return nil, err
	}
	if t, err := m.Open(ctx, name); err == nil {
		t.state.Branch = branch
		if err := t.reset(ctx, sha); err == nil {
			return t, nil
		} else if ctx.Err() != nil || errors.Is(err, ErrNoCommit) || errors.Is(err, ErrDiskFull) {
			return nil, err
		}
	} else if !errors.Is(err, ErrNoTree) {
		return nil, err
	}

	if err := m.store.RemoveTree(name); err != nil {
		return nil, err
	}
	t := &Tree{
		mirror: m,
		name:   name,
		dir:    filepath.Join(m.store.root, "trees", name),
		state:  treeState{RepoID: m.id, Branch: branch, Head: sha, Content: sha},
	}
	if err := os.MkdirAll(t.Dir(), 0o755); err != nil {
		return nil, fileError("create tree "+name, err)
	}
	if _, err := t.git(ctx, diskIndex, nil, "read-tree", "--reset", "-u", sha); err != nil {
		return nil, errors.Join(fmt.Errorf("check out %s: %w", sha, err), m.store.RemoveTree(name))
	}
	if err := errors.Join(m.keep(sha), t.publish(diskIndex)); err != nil {
		return nil, err
	}
	return t, nil
}

// Open returns the named tree as it was left, uncommitted edits included. The
// error is ErrNoTree if it is absent, incomplete or of another repository.
func (m *Mirror) Open(ctx context.Context, name string) (*Tree, error) {
	dir, err := m.store.treeDir(name)
	if err != nil {
		return nil, err
	}
	absent := fmt.Errorf("%w: %s", ErrNoTree, name)
	state, err := readState(dir)
	t := &Tree{mirror: m, name: name, dir: dir, state: state}
	if err != nil || state.RepoID != m.id || !exists(t.Dir()) || !exists(t.file(diskIndex)) {
		return nil, absent
	}
	if has, err := m.Has(ctx, state.Head); err != nil {
		return nil, err
	} else if !has {
		return nil, absent
	}
	if err := t.pointAtView(); err != nil {
		return nil, fileError("open tree "+name, err)
	}
	return t, nil
}

// Dir is the directory with the files, the only one that a sandbox may write.
func (t *Tree) Dir() string { return t.file("work") }

// ReadOnly lists the directories that a sandbox must show, read-only and at the
// same paths, for git status, diff and log to work in Dir.
func (t *Tree) ReadOnly() []string { return []string{t.file("view"), t.objects()} }

// Head is the commit last checked out, reset to or made.
func (t *Tree) Head() string { return t.state.Head }

func (t *Tree) file(name string) string { return filepath.Join(t.dir, name) }

func (t *Tree) objects() string { return filepath.Join(t.mirror.dir, "objects") }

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
		unlock(t.Dir())
		return t.mirror.run(ctx, c)
	}
	return out, err
}

// publish stores the state, and shows the sandbox its head with the given index.
func (t *Tree) publish(index string) error {
	config := "[core]\n\trepositoryformatversion = 0\n"
	if len(t.state.Head) == sha256Length {
		config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	var state bytes.Buffer
	view := func(name, content string) error { return replaceFile(t.file("view/"+name), []byte(content)) }
	err := errors.Join(
		os.RemoveAll(t.file("view/refs")),
		view("refs/heads/"+t.state.Branch, t.state.Head+"\n"),
		view("HEAD", "ref: refs/heads/"+t.state.Branch+"\n"),
		view("config", config),
		view("info/attributes", plainAttributes),
		view("objects/info/alternates", t.objects()+"\n"),
		t.copyIndex(index, "view/index"),
		t.pointAtView(),
		gob.NewEncoder(&state).Encode(t.state),
	)
	if err == nil {
		err = replaceFile(t.file(stateFile), state.Bytes())
	}
	return fileError("record tree "+t.name, err)
}

// pointAtView replaces whatever the sandbox left at .git, without following it.
func (t *Tree) pointAtView() error {
	pointer := filepath.Join(t.Dir(), ".git")
	if err := errors.Join(os.Chmod(t.Dir(), 0o755), removeAll(pointer)); err != nil {
		return err
	}
	if err := os.WriteFile(t.file("pointer"), []byte("gitdir: "+t.file("view")+"\n"), 0o644); err != nil {
		return err
	}
	return os.Rename(t.file("pointer"), pointer)
}

// copyIndex keeps the index's time, by which git tells which entries to distrust.
func (t *Tree) copyIndex(from, to string) error {
	info, err := os.Stat(t.file(from))
	if err != nil {
		return err
	}
	content, err := os.ReadFile(t.file(from))
	if err != nil {
		return err
	}
	if err := replaceFile(t.file(to), content); err != nil {
		return err
	}
	return os.Chtimes(t.file(to), info.ModTime(), info.ModTime())
}

func readState(dir string) (treeState, error) {
	var state treeState
	content, err := os.ReadFile(filepath.Join(dir, stateFile))
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&state)
	}
	return state, err
}
