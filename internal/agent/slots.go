package agent

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/atelier-works/factory/internal/flow"
)

// overtakesInARow is how many slots may go to better ranks before one goes to a waiter that they passed.
const overtakesInARow = 3

// slots is a semaphore whose waiters go by rank, then by priority, then by arrival.
type slots struct {
	mu        sync.Mutex
	free      int
	waiters   []*waiter // by arrival
	overtakes int
}

// position is where a run stands among those that wait.
type position struct {
	rank     int // from priority_labels: 1 goes first, and 0 last
	priority int // of its stage: the lowest goes first
}

func (p position) order() int { return cmp.Or(p.rank, math.MaxInt) }

type waiter struct {
	position
	granted chan struct{}
}

func (s *slots) acquire(ctx context.Context, at position) error {
	w := &waiter{position: at, granted: make(chan struct{})}
	s.mu.Lock()
	s.waiters = append(s.waiters, w)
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
		var i int
		i, s.overtakes = nextWaiter(s.waiters, s.overtakes)
		close(s.waiters[i].granted)
		s.waiters = slices.Delete(s.waiters, i, i+1)
	}
}

// nextWaiter picks who gets a slot, and counts on the overtakes in a row.
func nextWaiter(waiters []*waiter, overtakes int) (index, overtakesAfter int) {
	best := slices.MinFunc(waiters, func(a, b *waiter) int {
		return cmp.Or(cmp.Compare(a.order(), b.order()), cmp.Compare(a.priority, b.priority))
	})
	passed := slices.IndexFunc(waiters, func(w *waiter) bool { return w.order() > best.order() })
	switch {
	case passed < 0:
		return slices.Index(waiters, best), 0
	case overtakes < overtakesInARow:
		return slices.Index(waiters, best), overtakes + 1
	}
	return passed, 0
}

// takeSlot waits for a slot, which the caller releases.
func (a *Agent) takeSlot(ctx context.Context, r *flow.Run, task Task) error {
	rank, err := r.Rank(ctx)
	if err != nil {
		return err
	}
	return a.slots.acquire(ctx, position{rank: rank, priority: task.Priority})
}
