package work

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrOverdue ends a call that has outlasted its Deadline.
var ErrOverdue = errors.New("it took far longer than its size explains, and was stopped")

// Deadline is how long a call may take, which grows with what it carries.
type Deadline struct {
	Base time.Duration
	Rate int64 // the number of bytes that adds one second
}

// OnDisk is the Deadline of a program that works through files.
var OnDisk = Deadline{Base: 10 * time.Minute, Rate: 256 << 10}

// For is the time that so many bytes are given.
func (d Deadline) For(bytes int64) time.Duration {
	return d.Base + time.Duration(bytes/d.Rate)*time.Second
}

// Watch calls expire when the time is up, unless stop is called first. stop reports whether the time was up.
// size is called only when the time seems to be up, so it may be costly. Its result may grow.
func (d Deadline) Watch(size func() int64, expire func()) (stop func() (expired bool)) {
	var (
		mu               sync.Mutex
		timer            *time.Timer
		stopped, expired bool
	)
	mu.Lock()
	defer mu.Unlock()
	began := time.Now()
	timer = time.AfterFunc(d.Base, func() {
		left := d.For(size()) - time.Since(began)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case stopped:
		case left > 0:
			timer.Reset(left)
		default:
			expired = true
			expire()
		}
	})
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
		return expired
	}
}

// Context returns a context that ends when the time is up, with ErrOverdue as its cause.
func (d Deadline) Context(ctx context.Context, size func() int64) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := d.Watch(size, func() { cancel(ErrOverdue) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
