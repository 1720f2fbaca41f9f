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
	"github.com/atelier-works/factory/internal/sandbox"
)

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
	spec := sandbox.Spec{Dir: filepath.Join(s.dir, "empty"), Home: filepath.Join(s.dir, homeDir)}
	place := agent.Place{Sandbox: spec, ConfigDir: filepath.Join(s.dir, conversationDir)}
	return place, errors.Join(os.MkdirAll(spec.Dir, 0o700), os.MkdirAll(spec.Home, 0o700))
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
