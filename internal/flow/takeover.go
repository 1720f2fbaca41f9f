package flow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

const (
	tick      = time.Second
	beatEvery = 3 * time.Second
	// Expiry is how long an instance may be silent before others take its runs.
	Expiry = 15 * time.Second
	// lapse is when a silent instance stops its own runs: early enough for its
	// agents to be gone by Expiry.
	lapse = 10 * time.Second
)

var errLapsed = errors.New("this instance cannot reach the database")

// track makes a job known to the heartbeat and to the reaper.
func (e *Engine) track(ctx context.Context, jobID int64) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.working[jobID] = cancel
	return ctx, func() {
		cancel(nil)
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.working, jobID)
	}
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
		if cancel, ok := e.working[job]; ok {
			cancel(cause)
		}
	}
}

// Silence is how long this instance has been unable to heartbeat; 0 when it is
// in touch, or was only frozen and has yet to try.
func (e *Engine) Silence() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	if silence := time.Since(e.lastBeat); silence > lapse && e.steadyAt.After(e.lastBeat) {
		return silence
	}
	return 0
}

func (e *Engine) sinceBeat() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Since(e.lastBeat)
}

func (e *Engine) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, beatEvery)
	defer cancel()
	sent := time.Now()
	alive, err := e.db.Heartbeat(ctx, db.HeartbeatParams{
		ID: e.instance.ID, Host: e.instance.Host, Version: e.instance.Version,
		Slots: e.instance.Slots, Sandbox: e.instance.Sandbox, Expiry: Expiry,
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	if err != nil {
		e.steadyAt = time.Now()
		return err
	}
	if sent.After(e.lastBeat) {
		e.lastBeat = sent
		e.counted(alive)
	}
	return nil
}

// everyTick calls do until ctx ends.
func everyTick(ctx context.Context, do func(context.Context)) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do(ctx)
		}
	}
}

// stopIfLapsed has a loop of its own, so that a call that hangs cannot delay it.
func (e *Engine) stopIfLapsed(context.Context) {
	if e.sinceBeat() > lapse {
		e.interrupt(e.workingJobs(), errLapsed)
	}
}

// keepLease heartbeats, and stops the runs that this instance does not hold any more.
func (e *Engine) keepLease(ctx context.Context) {
	if e.sinceBeat() < beatEvery-tick/2 || e.beat(ctx) != nil {
		return
	}
	// River's own cancel signal is quicker, but is lost when its connection is down.
	jobs := e.workingJobs()
	if len(jobs) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, beatEvery)
	defer cancel()
	if held, err := e.db.HeldJobs(ctx, jobs); err == nil {
		e.interrupt(slices.DeleteFunc(jobs, func(job int64) bool { return slices.Contains(held, job) }), ErrFenced)
	}
}

func (e *Engine) lookForDueRuns() {
	select {
	case e.nudge <- struct{}{}:
	default:
	}
}

// tend gives a job to every open run that needs one, until ctx ends.
func (e *Engine) tend(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for reap := true; ; {
		needs, err := e.db.RunsNeedTending(ctx)
		if err == nil && needs.Busy && reap {
			err = e.reap(ctx)
		}
		if err == nil && needs.Due {
			err = e.wakeDue(ctx)
		}
		if err != nil && ctx.Err() == nil && !db.Unavailable(err) {
			e.log.Error("Waiting flows could not be resumed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			reap = true
		case <-e.nudge:
			reap = false
		}
	}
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
	if time.Since(e.steadyAt) < Expiry || time.Since(e.lastBeat) > lapse {
		expiry = 365 * 24 * time.Hour
	}
	e.mu.Unlock()

	return e.db.Tx(ctx, func(tx *db.Tx) error {
		abandoned, err := tx.AbandonedRuns(ctx, e.instance.ID, e.workingJobs(), expiry)
		if err != nil {
			return err
		}
		for _, row := range abandoned {
			if err := e.replaceJob(ctx, tx, row.FlowRun); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *Engine) replaceJob(ctx context.Context, tx *db.Tx, run db.FlowRun) error {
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
	return e.enqueue(ctx, tx, run)
}
