package discover

import (
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
)

const contestedKeyNotice = "per_repo_name_taken"

// OfPerRepoKey returns the served repository that a key of per_repo is tied to.
func (w *Watchlist) OfPerRepoKey(ctx context.Context, cfg *config.Config, key string) (db.Repository, error) {
	repo, err := w.find(ctx, cfg, func() (db.Repository, error) { return w.db.RepositoryOfPerRepoKey(ctx, key) })
	if errors.Is(err, ErrNotServed) {
		err = fmt.Errorf("the repository %s is not served: add it to `repos`, or see `factory notices` if it is there", key)
	}
	return repo, err
}

// pinPerRepo ties each key of per_repo to the repository that it first names.
// One that later takes the name gets no settings, which must not pass in silence.
func (w *Watchlist) pinPerRepo(ctx context.Context, cfg *config.Config) error {
	if err := w.db.PinPerRepoKeys(ctx, cfg.PerRepoKeys()); err != nil {
		return err
	}
	contested, err := w.db.ContestedPerRepoKeys(ctx)
	if err != nil {
		return err
	}
	var due []notify.Notice
	for _, key := range contested {
		due = append(due, notify.Notice{
			Code: contestedKeyNotice, Subject: key, Title: "Another repository is now called " + key,
			Message: "The settings under that key of `per_repo` stay with the repository that had the name first.",
			Next: "Change the key to that repository's present name. " +
				"To give the settings to the new one, reload the config once without the key, and then with it.",
		})
	}
	return syncNotices(ctx, w.db, w.notifier, contestedKeyNotice, due, func(string) string { return "" })
}
