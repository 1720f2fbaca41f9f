package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/conventions"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/sandbox"
)

// Briefed tells a brief where the agent finds the plan's attachments.
func (s *Space) Briefed(b prompt.Brief) prompt.Brief {
	b.Dir = s.file(imagesDir)
	return b
}

// Place describes the workspace for an agent.
func (s *Space) Place(ctx context.Context) (agent.Place, error) {
	spec, err := s.spec(ctx, false)
	place := agent.Place{Sandbox: spec, Conversations: s.file("")}
	if !s.plan.Foreign {
		place.MCP = s.plan.Source.Settings.MCP
	}
	if err == nil {
		place.Skills, err = s.writeSkills(ctx)
	}
	if err != nil || len(s.plan.Attachments) == 0 {
		return place, err
	}
	place.ReadDirs = []string{s.file(imagesDir)}
	if err := os.MkdirAll(place.ReadDirs[0], 0o700); err != nil {
		return place, err
	}
	for _, attachment := range s.plan.Attachments {
		if attachment.Name == "" {
			continue
		}
		content, err := s.spaces.DB.GetImage(ctx, s.plan.Item.ID, attachment.Name)
		if err != nil {
			return place, err
		}
		if err := os.WriteFile(filepath.Join(place.ReadDirs[0], attachment.Name), content, 0o600); err != nil {
			return place, err
		}
	}
	return place, nil
}

// writeSkills returns a directory with the default branch's skills and subagents, if it has any.
func (s *Space) writeSkills(ctx context.Context) (string, error) {
	source, dir := s.plan.Source, s.file(skillsDir)
	if source.Skills == (conventions.Skills{}) {
		return "", nil
	}
	if err := errors.Join(dirs.Remove(dir), s.spaces.Ensure(ctx, s.plan.Item, source.DefaultSHA)); err != nil {
		return "", err
	}
	commit, err := conventions.At(ctx, s.Mirror(), source.DefaultSHA)
	if err != nil {
		return "", err
	}
	return dir, commit.WriteSkills(ctx, dir)
}

// ReadingPlace is the Prepare of a task that only reads a commit.
func (s *Space) ReadingPlace(sha string) func(context.Context) (agent.Place, error) {
	return func(ctx context.Context) (agent.Place, error) {
		if err := s.Show(ctx, sha); err != nil {
			return agent.Place{}, err
		}
		return s.Place(ctx)
	}
}

// EmptyPlace describes the workspace for an agent that needs no repository.
func (s *Space) EmptyPlace() (agent.Place, error) {
	spec := sandbox.Spec{Dir: s.file("empty"), Home: s.file(homeDir)}
	place := agent.Place{Sandbox: spec, Conversations: s.file("")}
	return place, errors.Join(os.MkdirAll(spec.Dir, 0o700), os.MkdirAll(spec.Home, 0o700))
}

// DirInside is the tree's directory as the agent sees it.
func (s *Space) DirInside() string {
	return s.spaces.Sandbox.Inside(sandbox.Spec{Dir: s.Tree.Dir(), Project: s.project()}).Dir
}

func (s *Space) project() string { return path.Base(s.plan.Item.Repo.Name) }

// spec describes the workspace for the sandbox. Unless a run shares its cache,
// what it writes there stays with the workspace, where the sandbox can do that.
func (s *Space) spec(ctx context.Context, sharesCache bool) (sandbox.Spec, error) {
	image, err := s.image(ctx)
	if err != nil {
		return sandbox.Spec{}, err
	}
	settings := s.plan.Source.Settings
	spec := sandbox.Spec{
		Project: s.project(), Dir: s.Tree.Dir(), Home: s.file(homeDir), Cache: s.spaces.cacheOf(s.plan.Item.Repo.ID),
		ReadPaths: s.Tree.ReadOnly(), Services: settings.Services, Image: image,
	}
	switch {
	case s.plan.Foreign || len(settings.SetupSecrets) > 0: // a setup that holds secrets must run nothing that other work has left
		spec.Cache = s.file(ownCacheDir)
	case s.scratch && !s.spaces.Sandbox.LayersCaches(): // the repository's is then open to every implementer's writes
		spec.Cache = s.file(ownCacheDir)
	case !sharesCache && s.spaces.Sandbox.LayersCaches():
		spec.CacheLayer = s.file(layerDir)
	}
	spec.Env = s.spaces.Sandbox.ImageEnv(spec)
	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		spec.Env = append(spec.Env, name+"="+settings.Env[name])
	}
	now := time.Now() // a cache's time is that of its last use
	return spec, errors.Join(
		os.MkdirAll(spec.Home, 0o700), os.MkdirAll(s.file(ownCacheDir), 0o700), os.MkdirAll(spec.Cache, 0o700), os.Chtimes(spec.Cache, now, now))
}
