package flow

import (
	"context"
	"errors"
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
	// never is an expiry so long that only an instance whose row was deleted counts as dead.
	never = 365 * 24 * time.Hour
)

var errLapsed = errors.New("this instance cannot reach the database")

// Silence is how long this instance has been unable to heartbeat. It is 0 while the
// heartbeats succeed, and also after the process was frozen, until it has tried again.
func (e *Engine) Silence() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.missedBeat.Sub(e.lastBeat) > lapse {
		return e.instance.Clock.Since(e.lastBeat)
	}
	return 0
}

func (e *Engine) sinceBeat() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.instance.Clock.Since(e.lastBeat)
}

func (e *Engine) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, beatEvery)
	defer cancel()
	sent := e.instance.Clock.Now()
	alive, err := e.db.Heartbeat(ctx, db.HeartbeatParams{
		ID: e.instance.ID, Host: e.instance.Host, Version: e.instance.Version,
		Slots: e.instance.Slots, Sandbox: e.instance.Sandbox, Expiry: Expiry,
	})
	return e.recordBeat(sent, alive, err)
}

func (e *Engine) recordBeat(sent time.Time, alive int, err error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err != nil {
		e.steadyAt = e.instance.Clock.Now()
		if sent.After(e.missedBeat) {
			e.missedBeat = sent
		}
		return err
	}
	if sent.After(e.lastBeat) {
		e.lastBeat = sent
		e.onCount(alive)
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
