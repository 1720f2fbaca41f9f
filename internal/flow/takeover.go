package flow

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
)

// reap replaces the jobs that nobody will finish.
func (e *Engine) reap(ctx context.Context) error {
	// After an outage of the database every heartbeat is old, and the others
	// get one expiry to show that they are alive.
	expiry := Expiry
	e.mu.Lock()
	if e.instance.Clock.Since(e.steadyAt) < Expiry || e.instance.Clock.Since(e.lastBeat) > lapse {
		expiry = never
	}
	e.mu.Unlock()

	return e.db.Tx(ctx, func(tx *db.Tx) error {
		abandoned, err := tx.AbandonedRuns(ctx, expiry, e.instance.ID, e.workingJobs())
		if err != nil {
			return err
		}
		for _, row := range abandoned {
			if err := e.replaceJob(ctx, tx, row.FlowRun, queueOf(row.FlowRun)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *Engine) replaceJob(ctx context.Context, tx *db.Tx, run db.FlowRun, queue string) error {
	if run.ItemID != nil {
		tx.OnCommit(func() { e.log.Info("Resuming interrupted work", "flow", run.Flow, "item", *run.ItemID) })
	}
	if run.Started {
		if err := tx.CountTakeover(ctx, run.ID); err != nil {
			return err
		}
	}
	return e.requeue(ctx, tx, run, queue)
}

// Join announces this instance. The caller knows that predecessor, if there is
// one, is dead, so its runs need not wait for its heartbeat to expire.
func (e *Engine) Join(ctx context.Context, predecessor string) error {
	if err := e.beat(ctx); err != nil {
		return fmt.Errorf("announce this instance: %w", err)
	}
	var inherited bool
	err := e.db.Tx(ctx, func(tx *db.Tx) (err error) {
		inherited, err = e.inherit(ctx, tx, predecessor)
		return err
	})
	if err == nil && inherited {
		err = e.openOwnQueue()
	}
	if err != nil {
		return fmt.Errorf("take over from the last instance: %w", err)
	}
	return nil
}

// inherit keeps the predecessor's agents for this instance, which has their conversations
// and their edits on its disk. Any other would pay for them again.
func (e *Engine) inherit(ctx context.Context, tx *db.Tx, predecessor string) (inherited bool, err error) {
	if err := tx.DeleteInstance(ctx, predecessor); err != nil {
		return false, err
	}
	abandoned, err := tx.AbandonedRuns(ctx, never, e.instance.ID, e.workingJobs())
	if err != nil {
		return false, err
	}
	for _, row := range abandoned {
		if Lane(row.FlowRun.Lane) != Agent {
			continue
		}
		if err := e.replaceJob(ctx, tx, row.FlowRun, e.ownQueue()); err != nil {
			return false, err
		}
		inherited = true
	}
	return inherited, nil
}
