package gitwt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// FillingDirs hold what was fetched for a repository beside its mirror: submodules and LFS files.
func (m *Mirror) FillingDirs() []string { return []string{m.store.modulesDir(m.id), m.largeDir()} }

// LendsSubmodules reports whether a tree borrows the objects of one of the repository's submodules.
func (m *Mirror) LendsSubmodules() (bool, error) {
	trees, err := m.store.Trees()
	return slices.ContainsFunc(trees, func(name string) bool {
		state, err := readState(m.store.TreeDir(name))
		return err == nil && state.RepoID == m.id && len(state.Objects) > 0
	}), err
}

// DetachFillings moves FillingDirs, which is quick, into a directory for the caller to remove.
func (m *Mirror) DetachFillings() (string, error) {
	scratch, err := m.store.scratchDir()
	if err != nil {
		return "", err
	}
	for i, dir := range m.FillingDirs() {
		if moveErr := os.Rename(dir, filepath.Join(scratch, strconv.Itoa(i))); !errors.Is(moveErr, fs.ErrNotExist) {
			err = errors.Join(err, moveErr)
		}
	}
	return scratch, fileError("remove submodules and LFS files", err)
}
