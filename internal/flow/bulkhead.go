package flow

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

const (
	// heldAfter is how long a worker waits for a server before another takes its place.
	heldAfter = time.Second
	// stalledAfter is how long it waits before its run's row says so.
	stalledAfter = 10 * time.Second
	// spareWorkers bounds the workers that take the places of held ones.
	spareWorkers = 64
)

// worker is a job that this instance is working on. The engine's lock guards it.
type worker struct {
	cancel context.CancelCauseFunc
	queue  string
	began  time.Time
	run    db.FlowRun // zero until the job has its run

	waits      []*serverWait // the oldest first
	stalledFor string        // as in the run's row
	overAt     time.Time     // when that stall counts as over, unless it waits again
}

// assign notes the run that a tracked job has begun.
func (e *Engine) assign(jobID int64, run db.FlowRun) {
	// A step that has failed again and again may just take long to do so, and its notice should not come and go.
	doubt := stalledAfter
	if run.Waits >= 5 {
		doubt = 5 * time.Minute
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	w := e.working[jobID]
	w.run, w.stalledFor, w.overAt = run, run.StalledFor, w.began.Add(doubt)
	e.begun[w.queue] = true
}

type serverWait struct {
	what  string
	began time.Time
}

func (e *Engine) observeWait(w *worker, what string) (done func()) {
	wait := &serverWait{what: what, began: e.instance.Clock.Now()}
	e.mu.Lock()
	defer e.mu.Unlock()
	w.waits = append(w.waits, wait)
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		w.waits = slices.DeleteFunc(w.waits, func(other *serverWait) bool { return other == wait })
		if what == w.stalledFor {
			w.overAt = e.instance.Clock.Now().Add(stalledAfter)
		}
	}
}

// waited is how long the worker has been waiting for a server, or 0.
func (w *worker) waited(now time.Time) time.Duration {
	if len(w.waits) == 0 {
		return 0
	}
	return now.Sub(w.waits[0].began)
}

// load is what the workers of one queue are doing.
type load struct {
	taken       int // of those that River gives the queue
	active      int // those that are not held, spare ones included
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
			if err := e.retireJob(ctx, tx, row.FlowRun); err != nil {
				return err
			}
			if err := e.enqueueIn(ctx, tx, row.FlowRun, e.ownQueue()); err != nil {
				return err
			}
		}
		return nil
	})
}

// RecordStalls writes into the runs' rows which of this instance's workers are kept waiting by a server.
func (e *Engine) RecordStalls(ctx context.Context) (err error) {
	for _, job := range e.workingJobs() {
		switch what, waited, over := e.stallOf(job); {
		case what != "":
			err = errors.Join(err, e.mark(ctx, func(tx *db.Tx) (*int64, error) { return tx.MarkRunStalled(ctx, waited, what, job) }))
		case over:
			err = errors.Join(err, e.mark(ctx, func(tx *db.Tx) (*int64, error) { return tx.UnmarkRunStalled(ctx, job) }))
		}
	}
	return err
}

// mark changes a run's row, and tells its item unless the row was as it should be.
func (e *Engine) mark(ctx context.Context, change func(*db.Tx) (itemID *int64, err error)) error {
	return e.db.Tx(ctx, func(tx *db.Tx) error {
		itemID, err := change(tx)
		if db.Missing(err) {
			return nil
		}
		if err != nil {
			return err
		}
		return e.tellOfWait(ctx, tx, db.Or0(itemID))
	})
}

// stallOf names what a job has long been waiting for. A stall is over only once the server has
// been no trouble for a while, since one that hangs may still answer the first of two requests.
func (e *Engine) stallOf(job int64) (what string, waited time.Duration, over bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	w, now := e.working[job], e.instance.Clock.Now()
	switch {
	case w == nil:
	case w.waited(now) >= stalledAfter:
		w.stalledFor = w.waits[0].what
		return w.stalledFor, w.waited(now), false
	case len(w.waits) == 0 && w.stalledFor != "" && now.After(w.overAt):
		w.stalledFor = ""
		return "", 0, true
	}
	return "", 0, false
}
