package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/inspect"
)

const preparedPrefix = "prepared-"

// Recipe names a prepared tree: a repository, its settings, a commit and its tag. It is also
// the name of the workspace that holds that tree, in which no agent or check ever runs.
type Recipe string

// Recipe returns the name of the prepared tree from which a plan's trees are made.
func (s *Spaces) Recipe(ctx context.Context, plan Plan) (Recipe, error) {
	if err := s.Ensure(ctx, plan.Item, plan.Base); err != nil {
		return "", err
	}
	// Here, so that nobody waits for a registry while holding what other items need.
	if err := s.ReadyImage(ctx, plan.Source); err != nil {
		return "", err
	}
	_, leftOut, err := s.gather(ctx, plan, plan.Base)
	var tag string
	if err == nil && s.hasSetup(plan) {
		tag, err = s.Git.Mirror(plan.Item.Repo.ID).Describe(ctx, plan.Base)
	}
	settings, owner := plan.Source.Settings, 0
	if plan.Foreign {
		owner = plan.Item.Number
	}
	digest := func(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
	lineage := fmt.Sprintf("%d %q %q %q %q", owner, s.Sandbox.Mode(), plan.Item.Repo.Name, settings.Env,
		[][]string{settings.Setup, settings.Services, settings.SetupSecrets, settings.LFS, settings.PrivateSubmodules}) + plan.Source.Image.Digest
	return Recipe(fmt.Sprintf("%s%d-%s-%s", preparedPrefix, plan.Item.Repo.ID, digest(lineage), digest(fmt.Sprint(plan.Base, tag, leftOut)))), err
}

// lineage is the start of the recipes that differ only in their commit.
func (r Recipe) lineage() string { return string(r[:strings.LastIndex(string(r), "-")+1]) }

// seal is the record of a workspace in which nothing but setup has run. The time of its file is that of its last use.
type seal struct {
	Recipe   Recipe        `json:"recipe"`
	RepoID   int64         `json:"repo_id"`
	Contents dirs.Contents `json:"contents"`
	// Portable says that a copy works as well as the original.
	Portable bool `json:"portable"`

	used time.Time
}

func (s *Space) measure() dirs.Contents {
	return dirs.Measure(s.spaces.Git.TreeDir(s.name), s.file(homeDir), s.file(ownCacheDir))
}

// size is what wipe would free.
func (s *Space) size() int64 { return s.measure().Bytes + dirs.Measure(s.file(layerDir)).Bytes }

func (s *Space) seal(recipe Recipe, portable bool) error {
	encoded, err := json.Marshal(seal{Recipe: recipe, RepoID: s.plan.Item.Repo.ID, Contents: s.measure(), Portable: portable})
	if err != nil {
		return err
	}
	defer s.spaces.trimmed.Store(false)
	return s.note(sealFile, string(encoded))
}

func (s *Space) readSeal() (found seal, ok bool) {
	info, err := os.Stat(s.file(sealFile))
	if err != nil || json.Unmarshal([]byte(s.noted(sealFile)), &found) != nil {
		return seal{}, false
	}
	found.used = info.ModTime()
	return found, true
}

// sealedAs reports whether the workspace was made by a recipe, and has not been damaged since.
func (s *Space) sealedAs(recipe Recipe) (seal, bool) {
	found, ok := s.readSeal()
	return found, ok && found.Recipe == recipe && found.Contents.Stamp == s.measure().Stamp
}

// enterPrepared takes a prepared tree, making it if it is absent or damaged. The caller must Leave.
func (s *Spaces) enterPrepared(ctx context.Context, recipe Recipe, plan Plan) (prepared *Space, portable bool, err error) {
	plan.Branch = plan.Source.BaseBranch
	if prepared, err = s.enter(ctx, string(recipe), plan); err != nil {
		return nil, false, err
	}
	found, intact := prepared.sealedAs(recipe)
	if intact && found.Portable {
		_, err = prepared.Mirror().Open(ctx, prepared.name)
		intact = err == nil || isHostsFault(ctx, err) // one item's cancelling must not cost the others their tree
	}
	if intact {
		now := time.Now()
		portable, err = found.Portable, os.Chtimes(prepared.file(sealFile), now, now)
	} else if portable, err = prepared.build(ctx, recipe); err != nil {
		err = errors.Join(err, prepared.Discard())
	}
	if err != nil {
		prepared.Leave()
	}
	return prepared, portable, err
}

// build runs setup on top of the last prepared tree, as on a developer's machine, or else from nothing.
func (s *Space) build(ctx context.Context, recipe Recipe) (portable bool, err error) {
	if err := dirs.Remove(s.file(sealFile)); err != nil {
		return false, err
	}
	if !s.copyPredecessor(ctx, recipe) || !s.canCatchUp(ctx) || s.setUpAsItIs(ctx) != nil {
		if err := s.SetUp(ctx); err != nil {
			return false, err
		}
	}
	if portable, err = s.isPortable(); err != nil || !portable {
		return false, errors.Join(err, s.wipe(), s.seal(recipe, false))
	}
	return true, s.seal(recipe, true)
}

// isPortable reports whether a copy of the workspace would work. That of a
// virtual environment, say, would go on using the original's code.
func (s *Space) isPortable() (bool, error) {
	dirs.Unlock(s.dir)
	if s.spaces.Sandbox.FixesPaths() {
		return true, nil
	}
	bound, err := dirs.Mention(s.name, s.Tree.Dir(), s.file(homeDir), s.file(ownCacheDir))
	return !bound, err
}

// copyPredecessor copies the last used tree of the recipe's lineage, and reports whether there was one.
func (s *Space) copyPredecessor(ctx context.Context, recipe Recipe) bool {
	older := slices.DeleteFunc(s.spaces.seals(), func(other sealed) bool {
		return !strings.HasPrefix(other.name, recipe.lineage()) || other.name == s.name || !other.Portable
	})
	if len(older) == 0 {
		return false
	}
	last := slices.MaxFunc(older, func(a, b sealed) int { return a.used.Compare(b.used) })
	if !s.spaces.takeWhileSealed(ctx, last.name) {
		return false
	}
	predecessor := s.spaces.space(last.name, Plan{})
	defer predecessor.Leave()
	_, intact := predecessor.sealedAs(last.Recipe)
	return intact && s.copyFrom(ctx, predecessor) == nil
}

// takeWhileSealed waits for whoever is copying a prepared tree, as a draft and the checks on
// its base do at the same moment. It does not wait for setup, which begins by breaking the seal.
func (s *Spaces) takeWhileSealed(ctx context.Context, name string) bool {
	for s.space(name, Plan{}).noted(sealFile) != "" && ctx.Err() == nil {
		left, taken := s.take(name, 0)
		if taken {
			return true
		}
		select {
		case <-left:
		case <-time.After(100 * time.Millisecond):
		}
	}
	return false
}

// canCatchUp reports whether running setup on the copy of an older tree gives what it would from nothing.
func (s *Space) canCatchUp(ctx context.Context) bool {
	older, err := s.Mirror().Open(ctx, s.name)
	if err != nil {
		return false
	}
	staleness, err := older.SetupAfter(ctx, older.Head(), s.plan.Base, inspect.IsManifest)
	return err == nil && staleness != gitwt.Orphaned
}

// isBound reports whether a recipe is known to make a tree of which no copy would work.
func (s *Spaces) isBound(recipe Recipe) bool {
	found, ok := s.space(string(recipe), Plan{}).readSeal()
	return ok && !found.Portable
}

func (s *Space) copyFrom(ctx context.Context, original *Space) error {
	if err := errors.Join(s.wipe(), os.MkdirAll(s.dir, 0o700)); err != nil {
		return err
	}
	for _, name := range []string{homeDir, ownCacheDir} {
		if err := dirs.Copy(ctx, original.file(name), s.file(name)); err != nil {
			return err
		}
	}
	return s.Mirror().CopyTree(ctx, original.name, s.name)
}

// sealed is a workspace that has a seal.
type sealed struct {
	seal
	name string
}

func (s *Spaces) seals() (all []sealed) {
	entries, _ := os.ReadDir(s.Dir) // what cannot be listed is made again
	for _, entry := range entries {
		if found, ok := s.space(entry.Name(), Plan{}).readSeal(); ok {
			all = append(all, sealed{found, entry.Name()})
		}
	}
	return all
}
