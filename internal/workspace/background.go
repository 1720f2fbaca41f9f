package workspace

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// Background runs what is done for items ahead of need: for each item one job at a time.
type Background struct {
	log     *slog.Logger
	running sync.WaitGroup

	mu      sync.Mutex
	newest  map[int64]*job      // by item
	resting map[int64]time.Time // until when, after the host had no room for an item's job
	closed  bool
}

type job struct {
	cancel context.CancelFunc // also of those before it
	done   chan struct{}
}

// NewBackground returns a Background that the caller must Close.
func NewBackground(log *slog.Logger) *Background {
	return &Background{log: log, newest: map[int64]*job{}, resting: map[int64]time.Time{}}
}

// Go starts a job once the item's earlier ones have ended. Its error is only logged,
// since whoever needs its result does the work again and meets the error then.
func (b *Background) Go(itemID int64, do func(context.Context) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	before, next := b.newest[itemID], &job{cancel: cancel, done: make(chan struct{})}
	if before != nil {
		next.cancel = func() { before.cancel(); cancel() }
	}
	b.newest[itemID] = next
	b.running.Go(func() {
		defer b.end(itemID, next)
		if before != nil {
			<-before.done
		}
		if err := do(ctx); err != nil && ctx.Err() == nil {
			b.log.Warn("A tree could not be prepared ahead of need", "item", itemID, "error", err)
			b.restAfter(itemID, err)
		}
	})
}

func (b *Background) end(itemID int64, ended *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ended.cancel()
	close(ended.done)
	if b.newest[itemID] == ended {
		delete(b.newest, itemID)
	}
}

// restAfter keeps a job that did not fit the host from pressing on it again at once.
func (b *Background) restAfter(itemID int64, err error) {
	const rest = 3 * time.Minute
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.resting, func(_ int64, until time.Time) bool { return time.Now().After(until) })
	if work.ShortageIn(err) != nil {
		b.resting[itemID] = time.Now().Add(rest)
	}
}

// Has reports whether an item has a job, or one that is not to be tried again yet.
func (b *Background) Has(itemID int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.newest[itemID] != nil || time.Now().Before(b.resting[itemID])
}

// stop interrupts an item's jobs.
func (b *Background) stop(itemID int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if newest := b.newest[itemID]; newest != nil {
		newest.cancel()
	}
}

func (b *Background) items() []int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.newest))
}

// Close interrupts all jobs, and waits for them.
func (b *Background) Close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	for _, id := range b.items() {
		b.stop(id)
	}
	b.running.Wait()
}
