package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/sandbox"
)

// What a workspace's directory holds, beside the tree that gitwt keeps.
const (
	homeDir         = "home"
	conversationDir = "claude"
	imagesDir       = "images"
	ownCacheDir     = "cache"
	setupFile       = "setup" // what the last setup was for
	taskFile        = "task"  // whose uncommitted edits the tree holds
)

// Space is a workspace that one worker has entered.
type Space struct {
	spaces *Spaces
	plan   Plan
	name   string
	dir    string
	// Tree is nil until Show, Prepare or Reopen has succeeded.
	Tree *gitwt.Tree
}

// Leave frees the workspace and keeps its files.
func (s *Space) Leave() { s.spaces.leave(s.name) }

// Discard deletes the workspace's files.
func (s *Space) Discard() error { return s.spaces.remove(s.name) }

// Mirror is the repository's local copy.
func (s *Space) Mirror() *gitwt.Mirror { return s.spaces.Git.Mirror(s.plan.Item.Repo.ID) }

// Show makes the tree show a commit, without running anything.
func (s *Space) Show(ctx context.Context, sha string) (err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if err := s.note(taskFile, ""); err != nil {
		return err
	}
	if err := s.spaces.Ensure(ctx, s.plan.Item, sha); err != nil {
		return err
	}
	s.Tree, err = s.Mirror().Checkout(ctx, s.name, s.plan.Branch, sha)
	return err
}

// Dedicate notes that what changes in the tree from now on is the work of a task.
func (s *Space) Dedicate(task string) error { return s.note(taskFile, task) }

// Reopen takes the tree as it is, if it was last dedicated to this task and no
// other instance has worked on the task since.
func (s *Space) Reopen(ctx context.Context, task string) (bool, error) {
	if s.noted(taskFile) != task {
		return false, nil
	}
	last, err := s.spaces.DB.LastAgentRun(ctx, s.plan.Item.ID, task)
	if err != nil && !db.Missing(err) {
		return false, err
	}
	// A conversation never leaves the host on which it began.
	if err == nil && !claude.HasSession(filepath.Join(s.dir, conversationDir), last.SessionID) {
		return false, nil
	}
	tree, err := s.Mirror().Open(ctx, s.name)
	if errors.Is(err, gitwt.ErrNoTree) {
		return false, nil
	}
	s.Tree = tree
	return err == nil, err
}

func (s *Space) note(file, text string) error {
	return os.WriteFile(filepath.Join(s.dir, file), []byte(text), 0o600)
}

func (s *Space) noted(file string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, file)) // unreadable is as good as absent, in a cache
	return string(text)
}

// ImagePath is where the agent finds one of the plan's images.
func (s *Space) ImagePath(name string) string { return filepath.Join(s.dir, imagesDir, name) }

// Place describes the workspace for an agent.
func (s *Space) Place(ctx context.Context) (agent.Place, error) {
	spec, err := s.spec()
	place := agent.Place{Sandbox: spec, ConfigDir: filepath.Join(s.dir, conversationDir)}
	if err != nil || len(s.plan.Images) == 0 {
		return place, err
	}
	place.ReadDirs = []string{filepath.Join(s.dir, imagesDir)}
	if err := os.MkdirAll(place.ReadDirs[0], 0o700); err != nil {
		return place, err
	}
	for _, name := range s.plan.Images {
		content, err := s.spaces.DB.GetImage(ctx, s.plan.Item.ID, name)
		if err != nil {
			return place, err
		}
		if err := os.WriteFile(s.ImagePath(name), content, 0o600); err != nil {
			return place, err
		}
	}
	return place, nil
}

func (s *Space) spec() (sandbox.Spec, error) {
	settings := s.plan.Source.Settings
	spec := sandbox.Spec{
		Dir: s.Tree.Dir(), ReadPaths: s.Tree.ReadOnly(), Services: settings.Services,
		Home:  filepath.Join(s.dir, homeDir),
		Cache: filepath.Join(s.spaces.CacheDir, strconv.FormatInt(s.plan.Item.Repo.ID, 10)),
	}
	// A setup that holds secrets must not run what another item's agent left in the cache.
	if s.plan.Foreign || len(settings.SetupSecrets) > 0 {
		spec.Cache = filepath.Join(s.dir, ownCacheDir)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		spec.Env = append(spec.Env, name+"="+settings.Env[name])
	}
	return spec, errors.Join(os.MkdirAll(spec.Home, 0o700), os.MkdirAll(spec.Cache, 0o700))
}
