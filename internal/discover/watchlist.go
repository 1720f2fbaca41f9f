package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
)

// ErrNotServed means that the config does not cover a repository.
var ErrNotServed = errors.New("factory does not serve it; add it to `repos`, or its owner to `owners`")

// Watchlist knows which repositories the config means. A name is looked up
// once and stands for that id from then on, so a rename changes nothing and
// whoever registers the old name is not served.
type Watchlist struct {
	db        *db.DB
	hub       *github.Hub
	notifier  *notify.Notifier
	lostRepos *lostRepos

	adopted atomic.Pointer[config.Config]

	mu      sync.Mutex
	entries map[string]watchEntry // by the name of a repository or an owner
	served  []db.Repository       // the entries' repositories by id, or nil after a change
}

type watchEntry struct {
	repos   []db.Repository
	staleAt time.Time
	fault   error // why GitHub has yet to say what the name stands for
}

// NewWatchlist returns an empty watchlist.
func NewWatchlist(database *db.DB, hub *github.Hub, notifier *notify.Notifier) *Watchlist {
	return &Watchlist{
		db: database, hub: hub, notifier: notifier,
		lostRepos: &lostRepos{db: database, notifier: notifier, lost: map[string]backoff{}},
	}
}

// Verify refuses a config whose only repository or owner cannot be found. GitHub being down is no reason.
func (w *Watchlist) Verify(ctx context.Context, cfg *config.Config) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	// This comes before any claim resumes, and the deadline is only for GitHub.
	err := w.adopt(context.WithoutCancel(ctx), cfg)
	switch {
	case err != nil:
		return err
	case len(cfg.Repos)+len(cfg.Owners) != 1:
	case len(cfg.Repos) == 1:
		_, err = w.resolveRepo(ctx, cfg.Repos[0])
	default:
		if _, err = w.identify(ctx, cfg.Owners[0]); err != nil {
			err = fmt.Errorf("owner %s: %w", cfg.Owners[0].Name, err)
		}
	}
	if unreachable(err) {
		return err
	}
	return w.recordListening(context.WithoutCancel(ctx), cfg)
}

// Find returns the served repository that has a name, on GitHub or in the config, or else ErrNotServed.
func (w *Watchlist) Find(ctx context.Context, cfg *config.Config, name string) (db.Repository, error) {
	repo, err := w.find(ctx, cfg, func() (db.Repository, error) { return w.db.ServedRepositoryByName(ctx, name) })
	if err != nil {
		err = fmt.Errorf("repository %s: %w", name, err)
	}
	return repo, err
}

// find turns to GitHub only for what the database does not know as served.
func (w *Watchlist) find(ctx context.Context, cfg *config.Config, query func() (db.Repository, error)) (db.Repository, error) {
	if w.adopted.Load() == cfg {
		if repo, err := query(); repo.Served || err != nil && !db.Missing(err) {
			return repo, err
		}
	}
	_, listErr := w.Repositories(ctx, cfg)
	repo, err := query()
	if db.Missing(err) || err == nil && !repo.Served {
		// A name that rests after a timeout may be the one.
		err = cmp.Or(listErr, cmp.Or(slices.Collect(maps.Values(w.unanswered()))...), ErrNotServed)
	}
	return repo, err
}

// Repositories returns those that are served, which the caller must not change.
// With an error, they are the ones that are known all the same.
func (w *Watchlist) Repositories(ctx context.Context, cfg *config.Config) ([]db.Repository, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.adopted.Load() != cfg {
		if err := w.adopt(ctx, cfg); err != nil {
			return nil, err
		}
	}
	err := w.refresh(ctx, cfg)
	if w.served == nil {
		if err := errors.Join(w.pinPerRepo(ctx, cfg), w.recordListening(ctx, cfg)); err != nil {
			return nil, err
		}
		byID := map[int64]db.Repository{}
		for _, entry := range w.entries {
			for _, repo := range entry.repos {
				repo.ConfigName = cmp.Or(repo.ConfigName, byID[repo.ID].ConfigName)
				byID[repo.ID] = repo
			}
		}
		w.served = slices.SortedFunc(maps.Values(byID), func(a, b db.Repository) int { return cmp.Compare(a.ID, b.ID) })
	}
	return w.served, err
}

func ownerOf(fullName string) string {
	owner, _, _ := strings.Cut(fullName, "/")
	return strings.ToLower(owner)
}
