package flow

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

const (
	// heldAfter is how long a worker waits for a server before another takes its place.
	heldAfter = time.Second
	// spareWorkers bounds the workers that take the places of held ones.
	spareWorkers = 64
)

// load is what the workers of one queue are doing.
type load struct {
	taken       int // the queue's own workers that have a job
	active      int // the workers that no server holds, spare ones included
	heldParties []int64
}

func (e *Engine) loadOf(queue string) (l load) {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := e.instance.Clock.Now()
	for _, w := range e.working {
		if w.queue == queue {
			l.taken++
		} else if queueOf(w.run) != queue {
			continue
		}
		if w.waited(now) < heldAfter {
			l.active++
		} else {
			l.heldParties = append(l.heldParties, w.run.Party)
		}
	}
	return l
}

// lendWorkers gives the places of held workers to other parties' runs, so that
// a repository whose server hangs keeps only its own work waiting.
func (e *Engine) lendWorkers(ctx context.Context, queue string) error {
	l, workers := e.loadOf(queue), e.instance.workers(queue)
	if l.taken < workers || l.active >= workers {
		return nil
	}
	next := db.NextRunsOfOthersParams{Queue: queue, Parties: l.heldParties, OwnQueue: e.ownQueue(), Most: workers - l.active}
	if rows, err := e.db.NextRunsOfOthers(ctx, next); err != nil || len(rows) == 0 {
		return err
	}
	if err := e.openOwnQueue(); err != nil || e.own != serving {
		return err
	}
	return e.db.Tx(ctx, func(tx *db.Tx) error {
		rows, err := tx.NextRunsOfOthers(ctx, next)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := e.requeue(ctx, tx, row.FlowRun, e.ownQueue()); err != nil {
				return err
			}
		}
		return nil
	})
}
