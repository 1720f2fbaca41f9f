// Package workspace gives stages a place to work: a worktree, a private home
// and the sandbox around them. All of it is a cache, which any instance can
// rebuild from GitHub and the database, so nothing here is a step.
package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Spaces holds this instance's workspaces.
type Spaces struct {
	DB        *db.DB
	Hub       *github.Hub
	Git       *gitwt.Store
	Sandbox   *sandbox.Sandbox
	Dir       string                    // holds a directory for each workspace
	CacheDir  string                    // holds a build cache for each repository
	Secret    func(string) secret.Value // the value of a name in setup_secrets
	CheckDisk func() error

	mu   sync.Mutex
	busy map[string]chan struct{} // closed when the workspace is left
}

// Plan says which workspace is wanted.
type Plan struct {
	Item   work.Item
	Suffix string // tells apart several workspaces of one item
	Source Source
	Branch string
	Base   string // the commit at which setup runs, which no agent has touched
	Images []string
	// Foreign marks someone else's pull request. It gets no setup_secrets and
	// cannot write the repository's build cache.
	Foreign bool
}

// Enter takes a workspace, waiting for a worker that is still stopping in it.
// Nothing is built until it is needed. The caller must Leave.
func (s *Spaces) Enter(ctx context.Context, plan Plan) (*Space, error) {
	name := strings.TrimSuffix(fmt.Sprintf("item-%d-%s", plan.Item.ID, plan.Suffix), "-")
	for {
		left, taken := s.take(name)
		if taken {
			return &Space{spaces: s, plan: plan, name: name, dir: filepath.Join(s.Dir, name)}, nil
		}
		select {
		case <-left:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// itemOf returns the id in a workspace's name, or 0, which is no item's.
func itemOf(name string) int64 {
	digits, _, _ := strings.Cut(strings.TrimPrefix(name, "item-"), "-")
	id, _ := strconv.ParseInt(digits, 10, 64)
	return id
}

func (s *Spaces) take(name string) (left <-chan struct{}, taken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if left, inUse := s.busy[name]; inUse {
		return left, false
	}
	if s.busy == nil {
		s.busy = map[string]chan struct{}{}
	}
	s.busy[name] = make(chan struct{})
	return nil, true
}

func (s *Spaces) leave(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.busy[name])
	delete(s.busy, name)
}

func (s *Spaces) remove(name string) error {
	if err := s.Git.RemoveTree(name); err != nil {
		return err
	}
	return sandbox.RemoveAll(filepath.Join(s.Dir, name))
}
