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

	if cfg := d.config(); !cfg.Approval.SelfApproval && cfg.Console.OAuthClientID == "" {
		d.Log.Warn("With approval.self_approval off, some requests cannot be decided",
			"next", "Set console.oauth_client_id. approval.on_github covers drafts, but not changes or proposals.")
	}
	return nil
}
