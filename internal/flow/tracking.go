package flow

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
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

// track makes a job known to the heartbeat and to the reaper.
func (e *Engine) track(ctx context.Context, jobID int64, queue string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &worker{cancel: cancel, queue: queue, began: e.instance.Clock.Now()}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.working[jobID] = w
	return work.ObserveWaits(ctx, func(what string) func() { return e.observeWait(w, what) }), func() {
		cancel(nil)
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.working, jobID)
	}
}

// assign notes the run that a tracked job has begun.
func (e *Engine) assign(jobID int64, run db.FlowRun) {
	// A step that keeps failing may take long to fail once more, and its notice should not come and go meanwhile.
	stallLasts := stalledAfter
	if run.Waits >= 5 {
		stallLasts = 5 * time.Minute
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	w := e.working[jobID]
	w.run, w.stalledFor, w.overAt = run, run.StalledFor, w.began.Add(stallLasts)
	e.begun[w.queue] = true
}

func (e *Engine) workingJobs() []int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.AppendSeq([]int64{}, maps.Keys(e.working))
}

func (e *Engine) interrupt(jobs []int64, cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, job := range jobs {
		if w, ok := e.working[job]; ok {
			w.cancel(cause)
		}
	}
}
