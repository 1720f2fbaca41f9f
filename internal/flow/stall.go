package flow

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// stalledAfter is how long a worker waits for a server before its run's row says so.
const stalledAfter = 10 * time.Second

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

// RecordStalls writes into the runs' rows which of this instance's workers are kept waiting by a server.
func (e *Engine) RecordStalls(ctx context.Context) (err error) {
	for _, job := range e.workingJobs() {
		switch what, waited, over := e.stallOf(job); {
		case what != "":
			err = errors.Join(err, e.changeStall(ctx, func(tx *db.Tx) (*int64, error) { return tx.MarkRunStalled(ctx, waited, what, job) }))
		case over:
			err = errors.Join(err, e.changeStall(ctx, func(tx *db.Tx) (*int64, error) { return tx.UnmarkRunStalled(ctx, job) }))
		}
	}
	return err
}

// changeStall applies a change to a run's row. If the row did change, the run's item is told.
func (e *Engine) changeStall(ctx context.Context, change func(*db.Tx) (itemID *int64, err error)) error {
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
