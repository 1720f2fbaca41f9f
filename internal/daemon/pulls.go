package daemon

import (
	"context"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

// buildPulls makes what carries a pull request until it is ready.
func (d *Daemon) buildPulls(context.Context) error {
	d.scheduler.Register("poll_prs", func(r *flow.Run) error { return d.poller.Poll(r, work.PRReview, work.PRFix) })
	return nil
}
