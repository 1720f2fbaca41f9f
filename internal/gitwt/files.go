package gitwt

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/atelier-works/factory/internal/dirs"
)

// replaceFile writes a file so that readers see the old content or the new.
func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft := path + ".lock" // a name that git never takes for a ref
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// place writes a file in the tree, replacing whatever is there or on the way to it, and following no link.
func (t *Tree) place(name string, content io.Reader, mode os.FileMode) error {
	target := t.path(name)
	if err := t.makeDir(path.Dir(name)); err != nil {
		return err
	}
	if err := dirs.Remove(target); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// makeDir makes sure that a path in the tree is a real directory.
func (t *Tree) makeDir(name string) error {
	if name == "." || t.kindOf(name).IsDir() {
		return nil
	}
	if err := t.makeDir(path.Dir(name)); err != nil {
		return err
	}
	if err := dirs.Remove(t.path(name)); err != nil {
		return err
	}
	return os.Mkdir(t.path(name), 0o755)
}

// kindOf returns the type of a path, or ModeIrregular if it is absent or beyond a symlink.
func (t *Tree) kindOf(name string) fs.FileMode {
	if parent := path.Dir(name); parent != "." && !t.kindOf(parent).IsDir() {
		return fs.ModeIrregular
	}
	info, err := os.Lstat(t.path(name))
	if os.IsPermission(err) {
		dirs.Unlock(t.Dir())
		info, err = os.Lstat(t.path(name))
	}
	if err != nil {
		return fs.ModeIrregular
	}
	return info.Mode().Type()
}

// copyIndex keeps the index's time, since git reads again every file that is not older than its index.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := replaceFile(to, content); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// modeOf returns the mode that git gives a regular file.
func (t *Tree) modeOf(name string) string {
	if info, err := os.Lstat(t.path(name)); err == nil && info.Mode()&0o100 != 0 {
		return modeExecutable
	}
	return modeFile
}

// parents returns the directories above a path, nearest first.
func parents(name string) []string {
	var above []string
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		above = append(above, dir)
	}
	return above
}
