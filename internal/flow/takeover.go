package flow

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/atelier-works/factory/internal/db"
)

func (e *Engine) lookForDueRuns() {
	select {
	case e.nudge <- struct{}{}:
	default:
	}
}

// dispatch gives a job to every open run that needs one, until ctx ends.
func (e *Engine) dispatch(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for atTick := true; ; {
		err := e.round(ctx, atTick)
		if err != nil && ctx.Err() == nil && !db.Unavailable(err) {
			e.log.Error("Waiting flows could not be resumed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			atTick = true
		case <-e.nudge:
			atTick = false
		}
	}
}

// round is one pass of dispatch. What need not be prompt is done only at a tick.
func (e *Engine) round(ctx context.Context, atTick bool) error {
	needs, err := e.db.RunsDueOrBusy(ctx)
	if err != nil {
		return err
	}
	e.noteTime(needs.Now)
	if needs.Busy && atTick {
		err = e.reap(ctx)
	}
	if err == nil && needs.Due {
		err = e.wakeDue(ctx)
	}
	if err == nil && e.own != closed && atTick {
		err = e.closeOwnQueue(ctx)
	}
	for _, queue := range needs.Queues {
		if err == nil {
			err = e.lendWorkers(ctx, queue)
		}
	}
	if err == nil {
		e.countRound(needs.Queues)
	}
	return err
}

func (e *Engine) wakeDue(ctx context.Context) error {
	return e.db.Tx(ctx, func(tx *db.Tx) error {
		runs, err := tx.DueRuns(ctx)
		if err != nil {
			return err
		}
		for _, run := range runs {
			if err := e.enqueue(ctx, tx, run); err != nil {
				return err
			}
		}
		if len(runs) > 0 {
			tx.OnCommit(e.lookForDueRuns) // there may be more than one batch
		}
		return nil
	})
}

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
	if err := e.retireJob(ctx, tx, run); err != nil {
		return err
	}
	if run.Started {
		if err := tx.CountTakeover(ctx, run.ID); err != nil {
			return err
		}
	}
	return e.enqueueIn(ctx, tx, run, queue)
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

// ownQueue is served by this instance alone. It holds inherited runs, and those for spare workers.
// The query AbandonedRuns spells it too.
func (e *Engine) ownQueue() string { return "own-" + e.instance.ID }

type queueState int

const (
	closed queueState = iota
	serving
	closing // it takes no job, and has yet to be removed
)

func (e *Engine) openOwnQueue() error {
	if e.own != closed {
		return nil
	}
	e.own = closing // River keeps a queue that it could not start
	err := e.river.Queues().Add(e.ownQueue(), river.QueueConfig{MaxWorkers: e.instance.workers(string(Agent)) + spareWorkers})
	if err == nil {
		e.own = serving
	}
	return err
}

// closeOwnQueue stops polling for its jobs once none is left.
func (e *Engine) closeOwnQueue(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, beatEvery)
	defer cancel()
	left, err := e.river.JobList(ctx,
		river.NewJobListParams().Queues(e.ownQueue()).States(rivertype.JobStateAvailable, rivertype.JobStateRunning).First(1))
	if err != nil || len(left.Jobs) > 0 {
		return err
	}
	// Removing waits for the workers, and that of a cancelled job may still be stopping its agent.
	if e.own = closing; e.river.Queues().Remove(ctx, e.ownQueue()) == nil {
		e.own = closed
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
