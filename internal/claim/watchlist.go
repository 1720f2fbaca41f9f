package claim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
)

const (
	refreshEvery = 5 * time.Minute
	// retryEvery spaces out the requests for what cannot be reached, which GitHub counts.
	retryEvery = 30 * time.Second

	unreachableNotice = "repository_unreachable"
)

// Watchlist knows which repositories the config means. A name is looked up
// once and stands for that id from then on, so a rename changes nothing and
// whoever registers the old name is not served.
type Watchlist struct {
	db       *db.DB
	hub      *github.Hub
	notifier *notify.Notifier

	mu      sync.Mutex
	config  *config.Config
	entries map[string]watchEntry // by the name of a repository or an owner
	resting map[int64]time.Time   // repositories that a poll could not reach, and until when
}

type watchEntry struct {
	repos   []db.Repository
	staleAt time.Time
}

// NewWatchlist returns an empty watchlist.
func NewWatchlist(database *db.DB, hub *github.Hub, notifier *notify.Notifier) *Watchlist {
	return &Watchlist{db: database, hub: hub, notifier: notifier, resting: map[int64]time.Time{}}
}

// Verify refuses a config whose only repository or owner cannot be found. GitHub being down is no reason.
func (w *Watchlist) Verify(ctx context.Context, cfg *config.Config) error {
	var err error
	switch {
	case len(cfg.Repos)+len(cfg.Owners) != 1:
	case len(cfg.Repos) == 1:
		_, err = w.resolveRepo(ctx, cfg.Repos[0])
	default:
		_, err = w.resolveOwner(ctx, cfg.Owners[0])
	}
	if unreachable(err) {
		return err
	}
	return nil
}

// Repositories returns those to poll. With an error, they are the ones that are known all the same.
func (w *Watchlist) Repositories(ctx context.Context, cfg *config.Config) ([]db.Repository, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.config != cfg {
		if err := w.adopt(ctx, cfg); err != nil {
			return nil, err
		}
	}
	var failure error
	for _, name := range cfg.Repos {
		if failure == nil { // one timeout is enough for one poll
			failure = w.refresh(ctx, name, func() ([]db.Repository, error) { return w.resolveRepo(ctx, name) })
		}
	}
	for _, owner := range cfg.Owners {
		if failure == nil {
			failure = w.refresh(ctx, owner.Name, func() ([]db.Repository, error) { return w.resolveOwner(ctx, owner) })
		}
	}
	byID := map[int64]db.Repository{}
	for _, entry := range w.entries {
		for _, repo := range entry.repos {
			if time.Now().After(w.resting[repo.ID]) {
				byID[repo.ID] = repo
			}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b db.Repository) int { return cmp.Compare(a.ID, b.ID) }), failure
}

// adopt starts afresh, and lets go of the names that the config has dropped.
func (w *Watchlist) adopt(ctx context.Context, cfg *config.Config) error {
	owners := []string{}
	for _, owner := range cfg.Owners {
		owners = append(owners, owner.Name)
	}
	if err := errors.Join(w.db.ForgetConfigNames(ctx, append([]string{}, cfg.Repos...)), w.db.ForgetOwners(ctx, owners)); err != nil {
		return err
	}
	w.config, w.entries = cfg, map[string]watchEntry{}
	return nil
}

func (w *Watchlist) refresh(ctx context.Context, name string, resolve func() ([]db.Repository, error)) error {
	if time.Now().Before(w.entries[name].staleAt) {
		return nil
	}
	repos, err := resolve()
	switch {
	case unreachable(err):
		w.entries[name] = watchEntry{staleAt: time.Now().Add(retryEvery)}
		return w.raise(ctx, name, err)
	case err != nil:
		return err
	}
	w.entries[name] = watchEntry{repos: repos, staleAt: time.Now().Add(refreshEvery)}
	return w.notifier.ClearNow(ctx, unreachableNotice, name, name+" can be reached again")
}

// Report takes the result of polling a repository, and returns it unless it concerns that repository alone.
func (w *Watchlist) Report(ctx context.Context, repo db.Repository, err error) error {
	subject := cmp.Or(repo.ConfigName, strconv.FormatInt(repo.ID, 10))
	w.mu.Lock()
	_, wasResting := w.resting[repo.ID]
	switch {
	case unreachable(err):
		w.resting[repo.ID] = time.Now().Add(retryEvery)
	case err == nil:
		delete(w.resting, repo.ID)
	}
	w.mu.Unlock()
	switch {
	case unreachable(err):
		return w.raise(ctx, subject, fmt.Errorf("%s: %w", repo.Name, err))
	case err == nil && wasResting:
		return w.notifier.ClearNow(ctx, unreachableNotice, subject, repo.Name+" can be reached again")
	}
	return err
}

func (w *Watchlist) raise(ctx context.Context, subject string, cause error) error {
	return w.notifier.RaiseNow(ctx, notify.Notice{
		Code: unreachableNotice, Subject: subject, Title: "A repository is not being served", Message: cause.Error(),
	})
}
