package discover

import (
	"context"

	"github.com/atelier-works/factory/internal/config"
)

// Adopt lets go of the repositories that a new config has dropped, without waiting for the next poll.
func (w *Watchlist) Adopt(ctx context.Context, cfg *config.Config) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.adopt(ctx, cfg)
}
