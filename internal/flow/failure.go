package flow

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Failure is an error that is not tried again. It is stored, and reads the same in every replay.
type Failure struct {
	Step    string     `json:"step"` // empty if it came between steps
	JobID   int64      `json:"job_id"`
	Name    string     `json:"name"` // a Stop's code, or the innermost error's type
	Message string     `json:"message"`
	Stack   string     `json:"stack"`
	Details *work.Stop `json:"details,omitempty"` // when the cause is known
}

func (f *Failure) Error() string {
	if f.Step == "" {
		return f.Message
	}
	return f.Step + ": " + f.Message
}

// Unwrap returns the failure's Stop, if it has one.
func (f *Failure) Unwrap() error {
	if f.Details == nil {
		return nil
	}
	return f.Details
}

func (r *Run) failure(step string, err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	cause := err
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	failure := &Failure{
		Step: step, JobID: r.JobID, Name: fmt.Sprintf("%T", cause),
		Message: work.Shorten(r.engine.db.Storable(err.Error()), 4000), Stack: string(debug.Stack()),
	}
	if stop, ok := errors.AsType[*work.Stop](err); ok {
		failure.Name, failure.Details = stop.Reason.Code, stop
	} else if crash, ok := errors.AsType[*panicked](err); ok {
		failure.Name, failure.Stack = "panic", crash.stack
	}
	return failure
}

// classify decides what an error means. Whatever is not the run's own fault becomes a *Wait.
func (r *Run) classify(err error) error {
	if _, failed := errors.AsType[*Failure](err); failed || IsWait(err) {
		return err
	}
	if r.ctx.Err() != nil {
		r.Log.Debug("Interrupted", "cause", context.Cause(r.ctx))
		return &Wait{Reason: "a worker"}
	}
	if stalled, ok := errors.AsType[*work.Stalled](err); ok {
		return &Wait{Reason: stalled.For, Fault: true}
	}
	err = r.engine.classify(r.ctx, r, err)
	if db.Unavailable(err) {
		return &Wait{Reason: "the database", Fault: true}
	}
	return err
}

// IsWait reports whether err only means that the run goes on later or
// elsewhere. A flow that tolerates a step's failure must still return these.
func IsWait(err error) bool {
	_, waits := errors.AsType[*Wait](err)
	return waits || errors.Is(err, ErrFenced)
}

type panicked struct{ message, stack string }

func (p *panicked) Error() string { return "panic: " + p.message }

// guarded turns a panic into an error, so that one item cannot end the daemon.
func guarded[T any](fn func() (T, error)) (result T, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &panicked{message: fmt.Sprint(value), stack: string(debug.Stack())}
		}
	}()
	return fn()
}
