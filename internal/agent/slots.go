package agent

import (
	"context"
	"slices"
	"sync"
)

// slots is a semaphore whose waiters go by priority, then by arrival.
type slots struct {
	mu      sync.Mutex
	free    int
	waiters []*waiter
}

type waiter struct {
	priority int
	granted  chan struct{}
}

func (s *slots) acquire(ctx context.Context, priority int) error {
	w := &waiter{priority: priority, granted: make(chan struct{})}
	s.mu.Lock()
	s.waiters = append(s.waiters, w)
	slices.SortStableFunc(s.waiters, func(a, b *waiter) int { return a.priority - b.priority })
	s.grant()
	s.mu.Unlock()

	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.waiters, w); i >= 0 {
		s.waiters = slices.Delete(s.waiters, i, i+1)
	} else { // granted in the same instant
		s.free++
		s.grant()
	}
	return ctx.Err()
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free++
	s.grant()
}

func (s *slots) grant() {
	for ; s.free > 0 && len(s.waiters) > 0; s.free-- {
		close(s.waiters[0].granted)
		s.waiters = s.waiters[1:]
	}
}
