package doctor

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
)

// Survey is what a repository's files say about how to build and test it.
type Survey struct {
	Commands
	// Own says that the repository has a .factory.yaml, so nothing is suggested.
	Own bool
}

// Survey fetches a repository and suggests its setup and checks.
func (d *Doctor) Survey(ctx context.Context, hub *github.Hub, info github.Repository) (Survey, error) {
	scratch, err := makeScratch()
	if err != nil {
		return Survey{}, err
	}
	defer removeScratch(scratch)
	spaces := d.spacesIn(scratch)
	spaces.Hub = hub
	if spaces.Git, err = openStore(scratch); err != nil {
		return Survey{}, err
	}
	mirror, err := spaces.Fetch(ctx, repoOf(info, ""))
	if err != nil {
		return Survey{}, err
	}
	sha, err := mirror.Head(ctx, info.DefaultBranch)
	if err != nil {
		return Survey{}, err
	}
	files, err := readProject(ctx, mirror, sha)
	if files.has(config.RepoFile) {
		return Survey{Own: true}, err
	}
	return Survey{Commands: suggest(files)}, err
}

func readProject(ctx context.Context, mirror *gitwt.Mirror, sha string) (project, error) {
	entries, err := mirror.ReadDir(ctx, sha, "")
	if err != nil {
		return nil, err
	}
	files := project{}
	for _, entry := range entries {
		files[entry.Path] = ""
	}
	for _, name := range []string{"package.json", "pyproject.toml", "Makefile"} {
		content, err := mirror.ReadFile(ctx, sha, name, config.MaxFileBytes)
		if err == nil {
			files[name] = string(content)
		} else if !errors.Is(err, gitwt.ErrNoFile) && !errors.Is(err, gitwt.ErrTooLarge) {
			return nil, err
		}
	}
	return files, nil
}
