package flow

import (
	"context"
	"time"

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
