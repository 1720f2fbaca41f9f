package daemon

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/upkeep"
	"github.com/atelier-works/factory/internal/upkeep/backup"
)

const cleanupSchedule = "cleanup"

// buildUpkeep makes the audit, the summary, backups and cleanup.
func (d *Daemon) buildUpkeep(context.Context) error {
	d.scheduler.Register("audit", func(r *flow.Run) error {
		_, err := d.stages.StartAudit(r.Context(), "")
		return err
	})
	d.scheduler.Register(upkeep.SummarySchedule, d.sendSummary)
	d.scheduler.Register("backup", d.rotateBackups)
	d.scheduler.Register(cleanupSchedule, func(r *flow.Run) error { return upkeep.Clean(db.Unhurried(r.Context()), d.db, r.Config, d.Log) })
	d.every(5*time.Second, "delete old files", d.followCleanup)
	return nil
}

func (d *Daemon) sendSummary(r *flow.Run) error {
	_, err := flow.Commit(r, "send", func(ctx context.Context, tx *db.Tx) (bool, error) {
		message, err := upkeep.Summarise(ctx, tx.Queries)
		if err != nil {
			return false, err
		}
		return true, d.notifier.Send(ctx, tx, message)
	})
	return err
}

func (d *Daemon) writeBackup(ctx context.Context, to io.Writer) error {
	return backup.Write(ctx, d.db, d.Version, to)
}

func (d *Daemon) rotateBackups(r *flow.Run) error {
	info, err := backup.Rotate(d.StateDir.path(backupsDir), time.Now(), r.Config.Retention.Backups, func(to io.Writer) error {
		return d.writeBackup(r.Context(), to)
	})
	if err == nil {
		d.Log.Info("Backed up the database", "file", info.File, "bytes", info.Bytes)
	}
	return err
}

// followCleanup tidies this host's files once after each cleanup, whichever instance ran that.
func (d *Daemon) followCleanup(ctx context.Context) error {
	schedule, err := d.db.GetSchedule(ctx, cleanupSchedule)
	if err != nil || schedule.LastRunAt == nil {
		return err
	}
	last := schedule.LastRunAt.UTC().Format(time.RFC3339Nano)
	if followed, err := d.StateDir.read(tidiedFile); err != nil || followed == last {
		return err
	}
	err = d.stages.Spaces.Tidy(ctx, d.config().Retention.Transcripts.Std())
	if ctx.Err() != nil || db.Unavailable(err) {
		return err
	}
	// Any other error waits for the next cleanup, or every mirror would be compacted again at once.
	return errors.Join(err, d.StateDir.write(tidiedFile, last))
}
