// Package workspace gives stages a place to work: a clone on which setup has run,
// a private home and the sandbox around them. All of it is a cache, which any
// instance can rebuild from GitHub and the database, so nothing here is a step.
package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Spaces holds this instance's workspaces.
type Spaces struct {
	DB         *db.DB
	Hub        *github.Hub
	Git        *gitwt.Store
	Sandbox    *sandbox.Sandbox
	Masker     *secret.Masker
	Config     func() *config.Config
	Dir        string                    // holds a directory for each workspace
	CacheDir   string                    // holds a package cache for each repository
	Secret     func(string) secret.Value // the value of a name in setup_secrets
	CheckDisk  func() error
	Background *Background
	Images     *image.Store
	// AgentPrograms returns the files of the agents that a config uses.
	AgentPrograms func(*config.Config) []string

	mu      sync.Mutex
	busy    map[string]tenancy
	slots   *semaphore.Weighted  // for commands
	hung    map[string]time.Time // until when an address that hung is not tried again
	trimmed atomic.Bool          // nothing has grown since the last Trim

	passedTrials sync.Map // each agentTrial that has passed
}

// tenancy is a workspace being in use.
type tenancy struct {
	repoID int64
	left   chan struct{}
}

// Plan says which workspace is wanted.
type Plan struct {
	Item        work.Item
	Suffix      string // tells apart several workspaces of one item
	Source      Source
	Branch      string
	Base        string // the commit at which setup runs, which no agent has touched
	Attachments []prompt.Attachment
	// Foreign marks someone else's pull request. It gets neither setup_secrets nor
	// private submodules, and shares no tree and no cache with other work.
	Foreign bool
	// Record is told of every command that runs for this plan.
	Record func(context.Context, Outcome) error
	// Announce, if set, is told of each as it starts.
	Announce func(purpose Purpose, command string)
}

// ShareSetupOf has setup run on a commit of the base branch, where other work can share it, unless the plan is Foreign.
func (p *Plan) ShareSetupOf(base string) {
	switch {
	case p.Foreign:
	case len(p.Source.Settings.SetupSecrets) > 0: // a person can point a pull request at any branch
		p.Base = p.Source.BaseSHA
	default:
		p.Base = base
	}
}

// Enter takes a workspace, waiting for a worker that is still stopping in it.
// Nothing is built until it is needed. The caller must Leave.
func (s *Spaces) Enter(ctx context.Context, plan Plan) (*Space, error) {
	return s.enter(ctx, strings.TrimSuffix(fmt.Sprintf("item-%d-%s", plan.Item.ID, plan.Suffix), "-"), plan)
}

func (s *Spaces) enter(ctx context.Context, name string, plan Plan) (*Space, error) {
	for {
		left, taken := s.take(name, plan.Item.Repo.ID)
		if taken {
			return s.space(name, plan), nil
		}
		select {
		case <-left:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Spaces) space(name string, plan Plan) *Space {
	return &Space{spaces: s, plan: plan, name: name, dir: filepath.Join(s.Dir, name)}
}

// itemOf returns the id in a workspace's name, or 0, which is no item's.
func itemOf(name string) int64 {
	digits, _, _ := strings.Cut(strings.TrimPrefix(name, "item-"), "-")
	id, _ := strconv.ParseInt(digits, 10, 64)
	return id
}

func (s *Spaces) take(name string, repoID int64) (left <-chan struct{}, taken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tenant, inUse := s.busy[name]; inUse {
		return tenant.left, false
	}
	if s.busy == nil {
		s.busy = map[string]tenancy{}
	}
	s.busy[name] = tenancy{repoID: repoID, left: make(chan struct{})}
	return nil, true
}

func (s *Spaces) leave(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.busy[name].left)
	delete(s.busy, name)
}

// ifIdle does something to a workspace unless it is in use, and reports whether it did.
func (s *Spaces) ifIdle(name string, do func(*Space) error) (bool, error) {
	if _, taken := s.take(name, 0); !taken {
		return false, nil
	}
	defer s.leave(name)
	return true, do(s.space(name, Plan{}))
}

func (s *Spaces) cacheOf(repoID int64) string {
	return filepath.Join(s.CacheDir, strconv.FormatInt(repoID, 10))
}
