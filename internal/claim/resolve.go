package claim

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

// unreachable reports whether an error is about one repository or owner, and will last.
func unreachable(err error) bool {
	_, forbidden := errors.AsType[*github.ForbiddenError](err)
	return forbidden || errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone) ||
		errors.Is(err, github.ErrNoToken) || errors.Is(err, github.ErrArchived) || errors.Is(err, errOtherOwner)
}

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

func (w *Watchlist) resolveOwner(ctx context.Context, entry config.Owner) (repos []db.Repository, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("owner %s: %w", entry.Name, err)
		}
	}()
	owner, err := w.hub.Owner(ctx, entry.Name)
	if err != nil {
		return nil, err
	}
	pinned, err := w.db.PinOwner(ctx, entry.Name, owner.ID)
	if err != nil {
		return nil, err
	}
	if owner.ID != cmp.Or(entry.ID, pinned) {
		return nil, errOtherOwner
	}
	listed, err := w.hub.Repositories(ctx, owner)
	if err != nil {
		return nil, err
	}
	for _, found := range listed {
		if found.Archived {
			continue
		}
		repo, err := w.db.SaveRepository(ctx, found.ID, found.FullName, "")
		if err != nil {
			return nil, err
		}
		repos = append(repos, repo)
	}
	return repos, nil
}
