package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/work"
)

// What a workspace's directory holds, beside the tree that gitwt keeps.
const (
	homeDir     = "home"
	imagesDir   = "images"
	skillsDir   = "repo" // the agent knows a skill as repo:NAME
	ownCacheDir = "cache"
	layerDir    = "layer" // what was written to the repository's cache
	sealFile    = "seal"  // present while nothing but setup has run here
	setupFile   = "setup" // the recipe of a tree that is in use
	taskFile    = "task"  // whose uncommitted edits the tree holds
)

// Space is a workspace that one worker has entered.
type Space struct {
	spaces *Spaces
	plan   Plan
	name   string
	dir    string
	// scratch marks the workspace of a draft or a review, which is thrown away.
	scratch bool
	lease   *image.Lease // nil until something has run in the plan's image
	// Tree is nil until Show, Prepare or Reopen has succeeded.
	Tree *gitwt.Tree
	// LeftOut says which submodules and LFS files the tree lacks, after Show or Prepare.
	LeftOut []work.Reason
}

// Leave frees the workspace and keeps its files.
func (s *Space) Leave() {
	if s.lease != nil {
		s.lease.Release()
		s.lease = nil
	}
	s.spaces.leave(s.name)
}

// Discard deletes the workspace's files.
func (s *Space) Discard() error { return errors.Join(s.wipe(), dirs.Remove(s.dir)) }

// wipe deletes all that a command can have written, and keeps the conversation.
func (s *Space) wipe() error {
	var errs []error
	for _, name := range []string{sealFile, setupFile, taskFile, homeDir, ownCacheDir, layerDir} {
		errs = append(errs, dirs.Remove(s.file(name)))
	}
	return errors.Join(append(errs, s.spaces.Git.RemoveTree(s.name))...)
}

// Mirror is the repository's local copy.
func (s *Space) Mirror() *gitwt.Mirror { return s.spaces.Git.Mirror(s.plan.Item.Repo.ID) }

// Show makes the tree show a commit, without running anything.
func (s *Space) Show(ctx context.Context, sha string) error { return s.checkOut(ctx, sha, "") }

// checkOut shows a commit, or the tree content on top of it.
func (s *Space) checkOut(ctx context.Context, sha, content string) (err error) {
	if err := errors.Join(dirs.Remove(s.file(sealFile)), s.note(taskFile, "")); err != nil {
		return err
	}
	if err := s.spaces.Ensure(ctx, s.plan.Item, sha, s.plan.Source.BaseSHA); err != nil {
		return err
	}
	layout := gitwt.Layout{Clone: s.clone(), Head: sha, Content: content}
	if layout.Filling, s.LeftOut, err = s.spaces.gather(ctx, s.plan, cmp.Or(content, sha)); err != nil {
		return err
	}
	s.Tree, err = s.Mirror().Checkout(ctx, s.name, layout)
	return err
}

func (s *Space) clone() gitwt.Clone {
	source := s.plan.Source
	return gitwt.Clone{
		URL: s.spaces.addressOf(s.plan.Item.Repo.Name), Branch: s.plan.Branch,
		DefaultBranch: source.DefaultBranch, BaseBranch: source.BaseBranch, BaseSHA: source.BaseSHA,
	}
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
	if err == nil && !agent.HasConversation(s.file(""), last) {
		return false, nil
	}
	if s.Tree, err = s.Mirror().Open(ctx, s.name); errors.Is(err, gitwt.ErrNoTree) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, s.Tree.KeepClone(ctx, s.clone())
}

// Commit records the tree's files, without the test reports that running the checks has left among them.
func (s *Space) Commit(ctx context.Context, opts gitwt.CommitOptions) (gitwt.Commit, error) {
	if globs := s.plan.Source.Settings.TestReports; len(globs) > 0 {
		opts.IsLitter = func(name string) bool { return inspect.Matches(globs, name) }
	}
	return s.Tree.Commit(ctx, opts)
}

// Ignored lists the files that were left in the tree, and that no commit holds because they are ignored.
func (s *Space) Ignored(ctx context.Context) ([]string, error) {
	tree, err := s.Mirror().Open(ctx, s.name)
	if errors.Is(err, gitwt.ErrNoTree) { // another instance has it
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return tree.Ignored(ctx)
}

func (s *Space) file(name string) string { return filepath.Join(s.dir, name) }

func (s *Space) note(file, text string) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.file(file), []byte(text), 0o600)
}

func (s *Space) noted(file string) string {
	text, _ := os.ReadFile(s.file(file)) // unreadable is as good as absent, in a cache
	return string(text)
}
