package discover

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/config"
)

// Adopt lets go of the repositories that a new config has dropped, without waiting for the next poll.
func (w *Watchlist) Adopt(ctx context.Context, cfg *config.Config) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.adopt(ctx, cfg)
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
		w.lostRepos.loadNotices(ctx, append(repos, owners...)),
	)
	if err == nil {
		w.entries, w.served = map[string]watchEntry{}, nil
		w.adopted.Store(cfg)
	}
	return err
}

// recordListening records since when the comments of each served repository count. That time starts
// anew whenever commands are turned on, so that nothing is obeyed that was written while they were off.
func (w *Watchlist) recordListening(ctx context.Context, cfg *config.Config) error {
	wanted := cfg.GitHub.Commands || cfg.Approval.OnGitHub
	if err := w.db.StopListening(ctx, wanted, cfg.GitHub.Commands); err != nil || !wanted {
		return err
	}
	return w.db.StartListening(ctx, cfg.GitHub.Commands)
}
