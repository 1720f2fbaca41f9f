package daemon

import (
	"cmp"
	"context"

	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

// buildDiscovery makes what finds labels and claims them.
func (d *Daemon) buildDiscovery(ctx context.Context) error {
	d.claims = &claim.Claims{DB: d.db, Hub: d.hub, Engine: d.engine, Items: d.items, Notifier: d.notifier, Pauses: d.pauses}
	d.claims.Register()
	d.watchlist = claim.NewWatchlist(d.db, d.hub, d.notifier)
	d.poller = claim.NewPoller(d.claims, d.watchlist)
	d.scheduler.Register("poll_issues", func(r *flow.Run) error {
		// The last two run even when GitHub is down.
		pollErr := d.poller.Poll(r, work.Issue)
		return cmp.Or(d.items.Reconcile(r.Context()), d.approvals.Sweep(r.Context()), pollErr)
	})
	d.scheduler.Register("collect_github", d.poller.Collect)
	d.mountOpenRoutes()

	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	return d.watchlist.Verify(ctx, d.config())
}
