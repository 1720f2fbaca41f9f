package daemon

import (
	"context"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline"
)

// buildUpkeep makes the audit, the summary, backups and cleanup.
func (d *Daemon) buildUpkeep(context.Context) error {
	auditor := &pipeline.Auditor{Stages: d.stages, Notifier: d.notifier, Config: d.config}
	auditor.Register()
	d.scheduler.Register("audit", func(r *flow.Run) error {
		_, err := auditor.Start(r.Context(), "")
		return err
	})
	d.upkeepAPI = api.Upkeep{Auditor: auditor}
	return nil
}
