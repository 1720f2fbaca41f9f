package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/conventions"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

// Source is what a stage reads from a repository before it starts. Settings and
// conventions come from the default branch only, which a pull request cannot change.
type Source struct {
	DefaultBranch string              `json:"default_branch"`
	DefaultSHA    string              `json:"default_sha"`
	BaseBranch    string              `json:"base_branch"`
	BaseSHA       string              `json:"base_sha"`
	Settings      config.RepoSettings `json:"settings"`
	Conventions   []conventions.File  `json:"convention_files,omitempty"`
	Skills        conventions.Skills  `json:"skills,omitzero"`
	// Image is Settings.Image, once that is pinned.
	Image work.Image `json:"pinned_image,omitzero"`
	// RootConventions is what release 1 stored in place of Conventions.
	RootConventions string `json:"conventions"`
}

// perRepoKey finds a repository's entry in per_repo by its id, so that the settings follow a rename.
// doctor has no database, and goes by the name.
func (s *Spaces) perRepoKey(ctx context.Context, cfg *config.Config, repo work.Repo) (string, error) {
	if len(cfg.PerRepo) == 0 || s.DB == nil {
		return repo.ConfigName, nil
	}
	return s.DB.PerRepoKey(ctx, repo.ID, cfg.PerRepoKeys(), repo.ConfigName)
}

// Source fetches a repository and reads its settings.
func (s *Spaces) Source(ctx context.Context, cfg *config.Config, repo work.Repo) (Source, error) {
	remote, err := s.Hub.Of(repo).Remote(ctx)
	if err != nil {
		return Source{}, err
	}
	info := remote.Repository
	if info.Archived { // found out before anything is spent
		return Source{}, github.ErrArchived
	}
	mirror, err := s.Git.Fetch(ctx, gitwt.Remote{RepoID: repo.ID, URL: remote.URL, Token: remote.Token})
	if err != nil {
		return Source{}, err
	}
	source := Source{DefaultBranch: info.DefaultBranch}
	if source.DefaultSHA, err = mirror.Head(ctx, info.DefaultBranch); err != nil {
		return source, err
	}
	key, err := s.perRepoKey(ctx, cfg, repo)
	if err != nil {
		return source, err
	}
	if source.Settings, err = readSettings(ctx, cfg, key, mirror, source.DefaultSHA); err != nil {
		return source, err
	}
	source.BaseBranch, source.BaseSHA = cmp.Or(source.Settings.BaseBranch, info.DefaultBranch), source.DefaultSHA
	if source.BaseBranch != info.DefaultBranch {
		if source.BaseSHA, err = mirror.Head(ctx, source.BaseBranch); err != nil {
			return source, err
		}
	}
	commit, err := conventions.At(ctx, mirror, source.DefaultSHA)
	if err != nil {
		return source, err
	}
	source.Skills = commit.Skills()
	source.Conventions, err = commit.Files(ctx)
	return source, err
}

// Settings is that part of Source.
func (s *Spaces) Settings(ctx context.Context, cfg *config.Config, repo work.Repo) (config.RepoSettings, error) {
	source, err := s.Source(ctx, cfg, repo)
	return source.Settings, err
}

func readSettings(ctx context.Context, cfg *config.Config, perRepoKey string, mirror *gitwt.Mirror, sha string) (config.RepoSettings, error) {
	content, err := mirror.ReadFile(ctx, sha, config.RepoFile, config.MaxFileBytes)
	var settings config.RepoSettings
	switch {
	case errors.Is(err, gitwt.ErrNoFile):
		return cfg.ForRepo(perRepoKey, settings), nil
	case errors.Is(err, gitwt.ErrTooLarge):
		err = fmt.Errorf("%s is larger than %d KiB", config.RepoFile, config.MaxFileBytes>>10)
	case err != nil:
		return settings, err
	default:
		if settings, err = cfg.ReadRepoFile(perRepoKey, content); err == nil {
			return settings, nil
		}
	}
	return config.RepoSettings{}, work.NewStop(work.NeedsHuman, work.AtStep, "bad_repo_config", err.Error(),
		"Correct "+config.RepoFile+" on the default branch, then run `factory retry {id}`.")
}
