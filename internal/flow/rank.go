package flow

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
)

// rankedQueue gives the ranked runs of the agents' lane workers of their own. So they
// never wait for a worker behind the rest, nor the rest behind them; the slots then decide.
const rankedQueue = "agent-ranked"

func queueOf(run db.FlowRun) string {
	if Lane(run.Lane) == Agent && run.Rank != 0 {
		return rankedQueue
	}
	return run.Lane
}

// priorityIn is a run's priority in a queue. Ranked runs all get the same, so that only their ranks order them.
func (e *Engine) priorityIn(queue string, run db.FlowRun) int {
	if queue == rankedQueue {
		return 1
	}
	return e.flows[run.Flow].Priority
}

// SetRank changes the rank of the open run with this key, if there is one. If it is queued, it moves to its new place.
func (e *Engine) SetRank(ctx context.Context, tx *db.Tx, key string, rank int) error {
	run, err := tx.RankRun(ctx, rank, key)
	if db.Missing(err) {
		return nil
	}
	if err != nil || run.JobID == nil || run.Started {
		return err
	}
	return e.requeue(ctx, tx, run, queueOf(run))
}

// Rank is the run's rank as it is now. See RunSpec.
func (r *Run) Rank(ctx context.Context) (int, error) { return r.engine.db.RankOfRun(ctx, r.ID) }
