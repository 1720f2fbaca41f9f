package harness

import (
	"context"
	"errors"
	"time"
)

// linger is how long an agent has to exit by itself after its result.
const linger = 2 * time.Second

// Why a watchdog ended a run.
var (
	errTimeout = errors.New("out of time")
	errSilence = errors.New("silent for too long")
	errOver    = errors.New("over")
)

// watchdog ends a run that takes too long, goes silent, or outstays its result.
type watchdog struct {
	ctx             context.Context
	cancel          context.CancelCauseFunc
	deadline, quiet *time.Timer
	silence         time.Duration
}

// startWatchdog returns the context to run under.
func startWatchdog(ctx context.Context, timeout, silence time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &watchdog{
		ctx:      ctx,
		cancel:   cancel,
		deadline: time.AfterFunc(timeout, func() { cancel(errTimeout) }),
		quiet:    time.AfterFunc(silence, func() { cancel(errSilence) }),
		silence:  silence,
	}
}

// Write takes any output as a sign of life.
func (w *watchdog) Write(p []byte) (int, error) {
	w.quiet.Reset(w.silence)
	return len(p), nil
}

// SawResult ends the run soon, should the agent not exit.
func (w *watchdog) SawResult() {
	time.AfterFunc(linger, func() { w.cancel(errOver) })
}

// Release stops watching and returns why the run was cut short, if it was.
func (w *watchdog) Release() Outcome {
	w.deadline.Stop()
	w.quiet.Stop()
	w.cancel(errOver)
	switch cause := context.Cause(w.ctx); {
	case errors.Is(cause, errOver):
		return ""
	case errors.Is(cause, errTimeout):
		return Timeout
	case errors.Is(cause, errSilence):
		return Silence
	default:
		return Interrupted
	}
}
