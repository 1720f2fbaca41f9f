package view

import (
	"maps"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/atelier-works/factory/internal/db"
)

const (
	manyRows    = 2000
	sumLastsFor = 30 * time.Second
)

// Memo keeps, for a moment, the sums over many rows. With a short history
// nothing is kept, and every figure is fresh.
type Memo struct {
	costs   memo[[]db.ListCostsRow]
	results memo[Results]
	quality memo[Quality]

	// Finding where a pull request left its base takes a fetch, so that is kept too.
	fetches singleflight.Group
	once    sync.Once
	forked  *lru.Cache[string, string]
}

func (m *Memo) forks() *lru.Cache[string, string] {
	m.once.Do(func() { m.forked, _ = lru.New[string, string](1024) }) // only a size below one is an error
	return m.forked
}

type memo[T any] struct {
	mu   sync.Mutex
	kept map[string]keptSum[T]
}

type keptSum[T any] struct {
	value T
	at    time.Time
}

func (m *memo[T]) get(key string, sum func() (value T, rows int, err error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.kept, func(_ string, old keptSum[T]) bool { return time.Since(old.at) > sumLastsFor })
	if old, ok := m.kept[key]; ok {
		return old.value, nil
	}
	value, rows, err := sum()
	if err == nil && rows > manyRows {
		if m.kept == nil {
			m.kept = map[string]keptSum[T]{}
		}
		m.kept[key] = keptSum[T]{value, time.Now()}
	}
	return value, err
}
