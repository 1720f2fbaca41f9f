package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

var errOtherOwner = errors.New("the name now belongs to another account; to serve that one, give its id in `owners`")

func (w *Watchlist) resolveRepo(ctx context.Context, name string) ([]db.Repository, error) {
	var found github.Repository
	pinned, err := w.db.RepositoryByConfigName(ctx, name)
	switch {
	case db.Missing(err):
		found, err = w.hub.Lookup(ctx, name)
	case err == nil:
		found, err = w.hub.Repo(pinned.ID, pinned.Name).Info(ctx)
		if errors.Is(err, github.ErrNotFound) {
			err = fmt.Errorf("%w; if it was deleted and made anew, run factory once without it, so that the name is looked up again", err)
		}
	}
	if err == nil && found.Archived {
		err = github.ErrArchived
	}
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", name, err)
	}
	repo, err := w.db.SaveRepository(ctx, found.ID, found.FullName, name)
	return []db.Repository{repo}, err
}

// resolveRepos notes those of an owner's names that one batched look-up settles.
func (w *Watchlist) resolveRepos(ctx context.Context, owner string, names []string) error {
	rows, err := w.db.NamedRepositories(ctx, names)
	if err != nil {
		return err
	}
	pinned := map[string]db.Repository{}
	for _, row := range rows {
		pinned[row.ConfigName] = row
	}
	answers, err := w.hub.LookupAll(ctx, owner, names)
	if err != nil {
		return err
	}
	for i, found := range answers {
		repo, isPinned := pinned[names[i]]
		if found.ID == 0 || found.Archived || isPinned && found.ID != repo.ID {
			continue
		}
		if repo.Name != found.FullName {
			if repo, err = w.db.SaveRepository(ctx, found.ID, found.FullName, names[i]); err != nil {
				return err
			}
		}
		if err := w.recordLookup(ctx, names[i], []db.Repository{repo}, nil); err != nil {
			return err
		}
	}
	return nil
}

// identify finds the account that an entry of `owners` stands for.
func (w *Watchlist) identify(ctx context.Context, entry config.Owner) (github.Owner, error) {
	owner, err := w.hub.Owner(ctx, entry.Name)
	if err != nil {
		return owner, err
	}
	pinned, err := w.db.PinOwner(ctx, entry.Name, owner.ID)
	if err == nil && owner.ID != cmp.Or(entry.ID, pinned) {
		err = errOtherOwner
	}
	return owner, err
}

func (w *Watchlist) resolveOwner(ctx context.Context, entry config.Owner) ([]db.Repository, error) {
	var listed []github.Repository
	owner, err := w.identify(ctx, entry)
	if err == nil {
		listed, err = w.hub.Repositories(ctx, owner)
	}
	if err != nil {
		return nil, fmt.Errorf("owner %s: %w", entry.Name, err)
	}
	ids, names, seen := []int64{}, []string{}, map[int64]bool{}
	for _, found := range listed {
		if !found.Archived && !seen[found.ID] {
			ids, names, seen[found.ID] = append(ids, found.ID), append(names, found.FullName), true
		}
	}
	rows, err := w.db.SaveListedRepositories(ctx, ids, names, entry.Name)
	repos := make([]db.Repository, len(rows))
	for i, row := range rows {
		repos[i] = db.Repository{ID: row.ID, Name: row.Name, ConfigName: row.ConfigName, ListedBy: entry.Name, Served: true}
	}
	return repos, err
}
