package discover

import (
	"context"

	"github.com/atelier-works/factory/internal/config"
)

// listen records since when the comments of each served repository count. The time starts
// anew whenever they have not been counting, so that nothing obeys what was written meanwhile.
func (w *Watchlist) listen(ctx context.Context, cfg *config.Config) error {
	wanted := cfg.GitHub.Commands || cfg.Approval.OnGitHub
	if err := w.db.StopListening(ctx, wanted, cfg.GitHub.Commands); err != nil || !wanted {
		return err
	}
	return w.db.StartListening(ctx, cfg.GitHub.Commands)
}
