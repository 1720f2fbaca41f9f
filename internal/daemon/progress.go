package daemon

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/progress"
)

// buildProgress makes what keeps the status comments.
func (d *Daemon) buildProgress(context.Context) error {
	comments := &progress.Comments{
		DB: d.db, Hub: d.hub, Engine: d.engine, Poster: d.stages.Poster, Pauses: d.pauses, Notifier: d.notifier, Config: d.config,
	}
	comments.Register()
	d.every(2*time.Second, "update status comments", comments.Start)
	return nil
}
