package flow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

func (e *Engine) newQueue() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(e.work))
	queues := map[string]river.QueueConfig{}
	for _, name := range []string{string(Agent), rankedQueue, string(Control), string(Periodic)} {
		queues[name] = river.QueueConfig{MaxWorkers: e.instance.workers(name)}
	}
	return river.NewClient(riverpgxv5.New(e.db.Pool), &river.Config{
		ID: e.instance.ID, Schema: db.Schema, Workers: workers, Queues: queues,
		Logger: slog.New(debugOnly{e.log.Handler()}), Test: river.TestConfig{Time: riverClock{e.instance.Clock}},
		// Jobs are announced at once; polling is only for an announcement that was lost.
		FetchCooldown: time.Millisecond, FetchPollInterval: 2 * time.Second,
		// Steps have the timeouts and retries, and heartbeats tell who is dead.
		JobTimeout: -1, MaxAttempts: 1, RescueStuckJobsAfter: 30 * 24 * time.Hour,
		CompletedJobRetentionPeriod: time.Minute, CancelledJobRetentionPeriod: time.Minute,
	})
}

// riverClock stands in for River's own, which also leaves the stamping of rows to the database.
type riverClock struct{ work.Clock }

func (riverClock) NowOrNil() *time.Time { return nil }

var errStartDisturbed = errors.New("the database went away during the start")

// startQueue waits out an outage of the database, or until ctx ends.
func (e *Engine) startQueue(ctx context.Context) error {
	for {
		err := e.tryStart(ctx)
		switch {
		case err == nil || ctx.Err() != nil:
			return nil
		case !errors.Is(err, errStartDisturbed) && !db.Unavailable(err):
			return fmt.Errorf("start the job queue: %w", err)
		}
		_ = work.Sleep(ctx, tick/4) // the next try notices that ctx has ended
	}
}

// tryStart starts River, and keeps a connection open meanwhile to see whether the database went away.
// River takes a closed connection for a shutdown, and then reports success with a lane left unserved.
func (e *Engine) tryStart(ctx context.Context) error {
	pooled, err := e.db.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	witness, uncancelled := pooled.Hijack(), context.WithoutCancel(ctx)
	defer witness.Close(uncancelled)
	err = e.river.Start(uncancelled)
	if witness.Ping(ctx) != nil {
		return errors.Join(errStartDisturbed, e.river.StopAndCancel(uncancelled))
	}
	return err
}

// debugOnly lowers River's records to the debug level. The engine reports the
// same faults once, where River repeats them for each queue and try.
type debugOnly struct{ slog.Handler }

func (h debugOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, slog.LevelDebug)
}
