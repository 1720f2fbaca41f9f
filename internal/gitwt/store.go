// Package gitwt is all that factory does with git: it mirrors repositories,
// lays out trees for agents, commits and inspects what they changed, and pushes.
//
// A Store's directory belongs to one process and holds only caches:
//
//	mirrors/<id>.git    a bare mirror, the only git directory that the daemon uses
//	trees/<name>/work   the files, which a sandbox may write
//	trees/<name>/view   a git directory for the sandbox to read, never read here
//	trees/<name>/index  the daemon's private index of the files
//	scratch             files that last for one command
//
// Trees are not registered with their mirror, so they share no lock and a lost
// one leaves nothing behind. Commits are always named by their full SHA.
package gitwt

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Store holds the mirrors and trees of one daemon. It is safe for concurrent use.
type Store struct {
	root    string
	program string
	env     []string
	stall   time.Duration // how long a transfer may stand still

	mu      sync.Mutex
	mirrors map[int64]*Mirror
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
	_ = removeAll(filepath.Join(root, "scratch")) // what a killed process left
	for _, part := range []string{"mirrors", "trees", "scratch"} {
		if err := os.MkdirAll(filepath.Join(root, part), 0o700); err != nil {
			return nil, fileError("create the git store", err)
		}
	}
	// Sandboxes mount real paths, and the trees refer to their mirrors by path.
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, fmt.Errorf("locate %s: %w", dir, err)
	}
	return &Store{
		root:    root,
		program: program,
		env:     environment(),
		stall:   time.Minute,
		mirrors: map[int64]*Mirror{},
	}, nil
}

// Mirror returns the mirror of a repository. The first fetch creates it on disk.
func (s *Store) Mirror(repoID int64) *Mirror {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mirrors[repoID] == nil {
		s.mirrors[repoID] = &Mirror{
			store: s,
			id:    repoID,
			dir:   filepath.Join(s.root, "mirrors", strconv.FormatInt(repoID, 10)+".git"),
			busy:  make(chan struct{}, 1),
		}
	}
	return s.mirrors[repoID]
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
	dir, err := s.treeDir(name)
	if err != nil {
		return err
	}
	// The state goes first, so that an interrupted removal leaves nothing that opens.
	_ = os.Remove(filepath.Join(dir, stateFile))
	return fileError("remove tree "+name, removeAll(dir))
}

func (s *Store) treeDir(name string) (string, error) {
	if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, "/\n") {
		return "", fmt.Errorf("%q cannot name a tree: use a plain file name", name)
	}
	return filepath.Join(s.root, "trees", name), nil
}
