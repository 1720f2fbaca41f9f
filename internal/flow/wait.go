package flow

import (
	"context"
	"time"
)

// Topic names something that runs wait for, so that Wake can end their waits early.
type Topic string

// Wait is the error with which a run gives up its worker and goes on later,
// from the top. It is never stored, and costs no try.
type Wait struct {
	Reason string        // what the run waits for, as a person would be told
	For    time.Duration // at most; with Fault, at least
	Topic  Topic
	// Fault marks a fault of the environment. Each one in a row doubles the wait.
	Fault bool
	// NewConfig lets a run that has taken no step yet use the config that is in force when it wakes.
	NewConfig bool
}

func (w *Wait) Error() string { return "waiting for " + w.Reason }

// longestBlindWait bounds the waits whose end is not known.
const longestBlindWait = time.Minute

func (w *Wait) delay(faults int) time.Duration {
	switch {
	case w.Fault:
		return max(w.For, min(time.Second/2<<min(faults, 10), longestBlindWait))
	case w.Topic != "":
		return min(w.For, 5*longestBlindWait)
	default:
		return w.For
	}
}

// Sleep lets length pass from the first time that the run comes here, holding no worker.
// The reason says to a person what the run waits for.
func Sleep(r *Run, name, reason string, length time.Duration) error {
	until, err := Step(r, name, func(ctx context.Context) (time.Time, error) {
		now, err := r.engine.db.Now(ctx)
		return now.Add(length), err
	})
	if err != nil {
		return err
	}
	now, err := r.engine.db.Now(r.ctx)
	// With more than its length left, the clock has gone back, and the run was woken when its time was up.
	if err != nil || !now.Before(until) || until.Sub(now) > length {
		return err
	}
	return &Wait{For: until.Sub(now), Reason: reason}
}
