package work

import "context"

type waitObserverKey struct{}

// WaitObserver is told that a wait has begun, and returns what to call at its end.
type WaitObserver func(what string) (done func())

// ObserveWaits has observer told of each WaitingFor under ctx.
func ObserveWaits(ctx context.Context, observer WaitObserver) context.Context {
	return context.WithValue(ctx, waitObserverKey{}, observer)
}

// WaitingFor says that the caller does nothing but wait for a server until it calls done.
// A flow's worker that waits long is replaced, and the operator is told what it waits for.
func WaitingFor(ctx context.Context, what string) (done func()) {
	if observer, ok := ctx.Value(waitObserverKey{}).(WaitObserver); ok {
		return observer(what)
	}
	return func() {}
}

// Stalled is the error of a caller that gave up waiting for a server. Other repositories may still be served.
type Stalled struct {
	For string // as in WaitingFor
	Err error
}

func (s *Stalled) Error() string { return s.Err.Error() }

func (s *Stalled) Unwrap() error { return s.Err }
