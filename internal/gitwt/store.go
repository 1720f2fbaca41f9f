// Package gitwt is all that factory does with git: it mirrors repositories,
// lays out clones for agents and commands, commits what they changed, and pushes.
//
// A Store's directory belongs to one process and holds only caches:
//
//	mirrors/<id>.git    a bare mirror; the daemon runs git in no other kind of directory
//	modules/<id>        the mirrors of that repository's submodules
//	trees/<name>/work   a clone that borrows the mirror's objects; a sandbox may write all of it
//	trees/<name>/index  the daemon's private index of the clone's files
//	scratch             files that last for one command
//
// Trees are not registered with their mirror, so they share no lock and a lost
// one leaves nothing behind. Commits are always named by their full SHA.
package gitwt

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/work"
)

// Store holds the mirrors and trees of one daemon. It is safe for concurrent use.
type Store struct {
	root     string
	program  string
	env      []string
	stall    time.Duration // how long a transfer may stand still
	deadline work.Deadline // of one git process

	mu      sync.Mutex
	mirrors map[string]*Mirror // by directory
}

// NewStore opens the store in dir, creating it if need be.
func NewStore(dir string) (*Store, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("find git (install version 2.39 or later): %w", err)
	}
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("locate %s: %w", dir, err)
	}
	_ = dirs.Remove(filepath.Join(root, "scratch")) // what a killed process left
	for _, part := range []string{"mirrors", "trees", "scratch"} {
		if err := os.MkdirAll(filepath.Join(root, part), 0o700); err != nil {
			return nil, fileError("create the git store", err)
		}
	}
	// Sandboxes mount real paths, and the trees refer to their mirrors by path.
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, fmt.Errorf("locate %s: %w", dir, err)
	}
	s := &Store{root: root, program: program, env: environment(), stall: time.Minute, deadline: work.OnDisk, mirrors: map[string]*Mirror{}}
	return s, s.renewAttributes()
}

// renewAttributes brings the mirrors that another release made in line with this one.
func (s *Store) renewAttributes() error {
	ids, err := s.Mirrors()
	for _, id := range ids {
		file := s.Mirror(id).attributesFile()
		if old, readErr := os.ReadFile(file); readErr == nil && string(old) != plainAttributes {
			err = errors.Join(err, fileError("renew a mirror", replaceFile(file, []byte(plainAttributes))))
		}
	}
	return err
}

// Mirror returns the mirror of a repository. The first fetch creates it on disk.
func (s *Store) Mirror(repoID int64) *Mirror {
	return s.mirrorAt(repoID, filepath.Join(s.root, "mirrors", strconv.FormatInt(repoID, 10)+".git"))
}

func (s *Store) mirrorAt(repoID int64, dir string) *Mirror {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mirrors[dir] == nil {
		s.mirrors[dir] = &Mirror{store: s, id: repoID, dir: dir, busy: make(chan struct{}, 1)}
	}
	return s.mirrors[dir]
}

func (s *Store) modulesDir(repoID int64) string {
	return filepath.Join(s.root, "modules", strconv.FormatInt(repoID, 10))
}

// scratchDir makes a directory for the caller to remove.
func (s *Store) scratchDir() (string, error) {
	dir, err := os.MkdirTemp(filepath.Join(s.root, "scratch"), "")
	return dir, fileError("make a scratch directory", err)
}

// Mirrors lists the ids of the repositories that have a mirror on disk.
func (s *Store) Mirrors() ([]int64, error) {
	entries, err := os.ReadDir(filepath.Join(s.root, "mirrors"))
	if err != nil {
		return nil, fileError("list mirrors", err)
	}
	var ids []int64
	for _, entry := range entries {
		if id, err := strconv.ParseInt(strings.TrimSuffix(entry.Name(), ".git"), 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Trees lists the names of the trees on disk, half-made ones included.
func (s *Store) Trees() ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(s.root, "trees"))
	if err != nil {
		return nil, fileError("list trees", err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, nil
}

// RemoveTree deletes the named tree, if there is one.
func (s *Store) RemoveTree(name string) error {
	if err := checkTreeName(name); err != nil {
		return err
	}
	dir := s.TreeDir(name)
	// The state goes first, so that an interrupted removal leaves nothing that opens.
	_ = os.Remove(filepath.Join(dir, stateFile))
	return fileError("remove tree "+name, dirs.Remove(dir))
}

// TreeDir holds all that belongs to the named tree.
func (s *Store) TreeDir(name string) string { return filepath.Join(s.root, "trees", name) }
