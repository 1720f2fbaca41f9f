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

const (
	refreshEvery = 5 * time.Minute
	// lookupsPerPoll spreads the names of many owners over several polls.
	lookupsPerPoll = 12
	// hungRest keeps a name whose look-up has timed out from holding up every poll.
	hungRest = 2 * time.Minute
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
	return w.listen(context.WithoutCancel(ctx), cfg)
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
		if err := errors.Join(w.pinPerRepo(ctx, cfg), w.listen(ctx, cfg)); err != nil {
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

// adopt starts afresh, and lets go of the names that the config has dropped.
func (w *Watchlist) adopt(ctx context.Context, cfg *config.Config) error {
	repos, owners := append([]string{}, cfg.Repos...), []string{} // SQL takes nil for unknown
	for _, owner := range cfg.Owners {
		owners = append(owners, owner.Name)
	}
	err := errors.Join(
		w.db.ForgetConfigNames(ctx, repos), w.db.ForgetListings(ctx, owners), w.db.ForgetOwners(ctx, owners),
		w.db.ForgetPerRepoKeys(ctx, cfg.PerRepoKeys()), w.db.PinPerRepoKeys(ctx, cfg.PerRepoKeys()), // before a look-up changes a name
		w.lostRepos.recall(ctx, append(repos, owners...)),
	)
	if err == nil {
		w.entries, w.served = map[string]watchEntry{}, nil
		w.adopted.Store(cfg)
	}
	return err
}

// refresh looks up the names that are due. One owner's token does not hold up another's.
func (w *Watchlist) refresh(ctx context.Context, cfg *config.Config) (failure error) {
	now := time.Now()
	due := func(name string) bool { return !now.Before(w.entries[name].staleAt) }
	left := lookupsPerPoll
	try := func(name string, resolve func() ([]db.Repository, error)) {
		if left == 0 || !due(name) || github.TimedOut(failure) { // one timeout is enough for one poll
			return
		}
		left--
		repos, err := resolve()
		if err = w.note(ctx, name, repos, err); failure == nil || github.TimedOut(err) {
			failure = err
		}
	}
	for _, owner := range cfg.Owners {
		try(owner.Name, func() ([]db.Repository, error) { return w.resolveOwner(ctx, owner) })
	}

	byOwner := map[string][]string{}
	for _, name := range cfg.Repos {
		if due(name) {
			byOwner[ownerOf(name)] = append(byOwner[ownerOf(name)], name)
		}
	}
	for owner, names := range byOwner {
		if len(cfg.Repos) > lookupsPerPoll && len(names) > 1 && left > 0 && !github.Unavailable(failure) {
			left--
			// Whatever this leaves open is looked up singly, which also tells why.
			if err := w.resolveRepos(ctx, owner, names); !unreachable(err) {
				failure = cmp.Or(failure, err)
				if err != nil {
					continue
				}
			}
		}
		for _, name := range names {
			try(name, func() ([]db.Repository, error) { return w.resolveRepo(ctx, name) })
		}
	}
	return failure
}

// note keeps the result of a look-up, and returns its error unless that concerns this name alone.
func (w *Watchlist) note(ctx context.Context, name string, repos []db.Repository, err error) error {
	switch {
	case unreachable(err):
		retryAt, err := w.lostRepos.lose(ctx, name, err)
		w.entries[name], w.served = watchEntry{staleAt: retryAt}, nil
		return err
	case github.Unavailable(err):
		entry := w.entries[name]
		if len(entry.repos) > 0 { // its polls will tell whether the fault lasts
			entry.staleAt = time.Now().Add(refreshEvery)
		} else if entry.fault = err; github.TimedOut(err) && len(w.adopted.Load().Repos)+len(w.adopted.Load().Owners) > 1 {
			entry.staleAt = time.Now().Add(hungRest)
		}
		w.entries[name] = entry
		return err
	case err != nil:
		if limit, ok := errors.AsType[*github.RateLimitError](err); ok && limit.Credential != "" {
			w.entries[name] = watchEntry{repos: w.entries[name].repos, staleAt: time.Now().Add(limit.Left)}
		}
		return err
	}
	known := len(w.entries[name].repos) > 0
	w.entries[name], w.served = watchEntry{repos: repos, staleAt: time.Now().Add(refreshEvery)}, nil
	if known { // then only a poll can have lost it, and only a poll can tell that it is back
		return nil
	}
	return w.lostRepos.regain(ctx, name, name)
}

// unanswered returns the names that GitHub has failed to look up, each with its last answer.
func (w *Watchlist) unanswered() map[string]error {
	w.mu.Lock()
	defer w.mu.Unlock()
	faults := map[string]error{}
	for name, entry := range w.entries {
		if entry.fault != nil {
			faults[name] = entry.fault
		}
	}
	return faults
}

func ownerOf(fullName string) string {
	owner, _, _ := strings.Cut(fullName, "/")
	return strings.ToLower(owner)
}
