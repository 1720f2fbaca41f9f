package claude

import (
	"context"
	"errors"
	"time"
)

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

func (w *watchdog) sawResult() {
	time.AfterFunc(linger, func() { w.cancel(errOver) })
}

// release stops watching and returns why the run was cut short, if it was.
func (w *watchdog) release() Outcome {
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
