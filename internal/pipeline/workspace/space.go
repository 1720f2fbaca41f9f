package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/gitwt"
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
