package daemon

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/approval"
)

// buildApprovals makes what takes decisions and acts on them.
func (d *Daemon) buildApprovals(context.Context) error {
	d.approvals = &approval.Approvals{
		DB: d.db, Hub: d.hub, Items: d.items, Poster: d.stages.Poster, Engine: d.engine, Notifier: d.notifier, Config: d.config,
	}
	d.approvals.Register()
	d.claims.Observers = append(d.claims.Observers, d.approvals.Observe)
	d.every(time.Second, "read commands on issues", d.approvals.StartReadingCommands)

	if cfg := d.config(); !cfg.Approval.SelfApproval && !cfg.Approval.OnGitHub && cfg.Console.OAuthClientID == "" {
		d.Log.Warn("Nobody can decide: approval.self_approval is off, and no way of deciding says who decided",
			"next", "Set approval.on_github or console.oauth_client_id.")
	}
	return nil
}
