package claim

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/work"
)

// Named returns the served repository that a person means by a name or a URL.
func (w *Watchlist) Named(ctx context.Context, cfg *config.Config, text string) (work.Repo, error) {
	name, err := config.ParseRepo(text)
	if err != nil {
		return work.Repo{}, work.Refuse("invalid", "repo: "+err.Error())
	}
	// One that the config lists is found without GitHub, which may be down.
	known, err := w.db.RepositoriesNamed(ctx, name)
	if err != nil {
		return work.Repo{}, err
	}
	if len(known) == 1 && slices.Contains(cfg.Repos, known[0].ConfigName) {
		return known[0].Work(), nil
	}
	served, err := w.Repositories(ctx, cfg)
	for _, repo := range served {
		if strings.EqualFold(repo.Name, name) || repo.ConfigName == name {
			return repo.Work(), nil
		}
	}
	if err != nil {
		return work.Repo{}, err
	}
	return work.Repo{}, work.Refuse("invalid", fmt.Sprintf(
		"repo: %s is not served; add it to `repos`, or see `factory notices` if it is there", name))
}
