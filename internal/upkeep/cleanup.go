// Package upkeep lets factory run for months unattended: it deletes what is past
// its retention, and sums up each day. Backups are in upkeep/backup.
package upkeep

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// batch is how many rows one statement takes on, so that none holds a lock for long.
const batch = 200

// Clean deletes the rows that are past their retention. It may be cut short at
// any moment, and the next run does the rest.
func Clean(ctx context.Context, database *db.DB, cfg *config.Config, log *slog.Logger) error {
	now, err := database.Now(ctx)
	if err != nil {
		return err
	}
	items, transcripts := now.Add(-cfg.Retention.Items.Std()), now.Add(-cfg.Retention.Transcripts.Std())
	deleteItems := func(ctx context.Context, ids []int64) (int64, error) {
		return database.DeleteItemsUnlessNeeded(ctx, ids, items, now.AddDate(0, 0, -cfg.TrackedPRDays))
	}
	var counts []slog.Attr
	for _, part := range []struct {
		name  string
		sweep sweep
	}{
		{"paused_pulls", untilNone(database.DeleteEndedPauses, items)}, // before the pull requests go with their items
		{"items", inOrder(database.OldItems, items, deleteItems)},
		{"transcript_entries", inOrder(database.RunsWithOldWords, transcripts, database.DeleteWords)},
		{"flow_runs", untilNone(database.DeleteOldFlowRuns, transcripts)},
		// An instance counts on a snapshot for an hour after saving it.
		{"config_snapshots", untilNone(database.DeleteUnusedSnapshots, now.Add(-24*time.Hour))},
		{"pull_requests", untilNone(database.DeleteUntrackedPulls, items)},
		{"submissions", untilNone(database.DeleteAbandonedSubmissions, items)},
		{"claims", untilNone(database.DeleteOldClaims, items)},
		{"commands", untilNone(database.DeleteOldCommands, now.Add(-2*work.CommandLife))},
		{"conversations", untilNone(database.DeleteOldConversations, now.Add(-2*work.CommandLife))},
		{"notices", untilNone(database.DeleteOldNotices, items)},
		{"failures", untilNone(database.DeleteOldFailures, items)},
	} {
		deleted, err := sweepWithRests(ctx, part.sweep)
		if err != nil {
			return fmt.Errorf("delete old %s: %w", part.name, err)
		}
		if deleted > 0 {
			counts = append(counts, slog.Int64(part.name, deleted))
		}
	}
	if len(counts) > 0 {
		log.LogAttrs(ctx, slog.LevelInfo, "Deleted what was past its retention", counts...)
	}
	return nil
}

// sweep deletes one batch.
type sweep func(context.Context) (deleted int64, more bool, err error)

// sweepWithRests sweeps to the end, and leaves the database to others for half of the time.
func sweepWithRests(ctx context.Context, next sweep) (total int64, err error) {
	for {
		began := time.Now()
		deleted, more, err := next(ctx)
		total += deleted
		if err != nil || !more {
			return total, err
		}
		if err := work.Sleep(ctx, time.Since(began)); err != nil {
			return total, err
		}
	}
}

func untilNone(remove func(ctx context.Context, cutoff time.Time, batch int) (int64, error), cutoff time.Time) sweep {
	return func(ctx context.Context) (int64, bool, error) {
		deleted, err := remove(ctx, cutoff, batch)
		return deleted, deleted == batch, err
	}
}

// inOrder passes over the candidates once, by id, so that those that stay are not read again and again.
func inOrder(
	find func(ctx context.Context, after int64, cutoff time.Time, batch int) ([]int64, error), cutoff time.Time,
	remove func(ctx context.Context, ids []int64) (int64, error),
) sweep {
	var after int64
	return func(ctx context.Context) (int64, bool, error) {
		ids, err := find(ctx, after, cutoff, batch)
		if err != nil || len(ids) == 0 {
			return 0, false, err
		}
		after = ids[len(ids)-1]
		deleted, err := remove(ctx, ids)
		return deleted, len(ids) == batch, err
	}
}
