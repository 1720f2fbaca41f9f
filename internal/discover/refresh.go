package discover

import (
	"cmp"
	"context"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

const (
	refreshEvery = 5 * time.Minute
	// lookupsPerPoll spreads the names of many owners over several polls.
	lookupsPerPoll = 12
	// restAfterTimeout keeps a name whose look-up has timed out from holding up every poll.
	restAfterTimeout = 2 * time.Minute
)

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
		if err = w.recordLookup(ctx, name, repos, err); failure == nil || github.TimedOut(err) {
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

// recordLookup keeps the result of a look-up, and returns its error unless that concerns this name alone.
func (w *Watchlist) recordLookup(ctx context.Context, name string, repos []db.Repository, err error) error {
	switch {
	case unreachable(err):
		retryAt, err := w.lostRepos.markLost(ctx, name, err)
		w.entries[name], w.served = watchEntry{staleAt: retryAt}, nil
		return err
	case github.Unavailable(err):
		entry, cfg := w.entries[name], w.adopted.Load()
		if len(entry.repos) > 0 { // its polls will tell whether the fault lasts
			entry.staleAt = time.Now().Add(refreshEvery)
		} else {
			entry.fault = err
			if github.TimedOut(err) && len(cfg.Repos)+len(cfg.Owners) > 1 {
				entry.staleAt = time.Now().Add(restAfterTimeout)
			}
		}
		w.entries[name] = entry
		return err
	case err != nil:
		if limit, ok := limitOfOneCredential(err); ok {
			w.entries[name] = watchEntry{repos: w.entries[name].repos, staleAt: time.Now().Add(limit.Left)}
		}
		return err
	}
	known := len(w.entries[name].repos) > 0
	w.entries[name], w.served = watchEntry{repos: repos, staleAt: time.Now().Add(refreshEvery)}, nil
	if known { // then only a poll can have lost it, and only a poll can tell that it is back
		return nil
	}
	return w.lostRepos.markReachable(ctx, name, name)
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
