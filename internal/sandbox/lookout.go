package sandbox

import (
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/host"
)

// lookout reads the host's processes and memory once for all runs.
type lookout struct {
	mu   sync.Mutex
	last reading
	due  time.Time
	// crowded is when a run last held more processes than it may, which others may have lacked.
	crowded time.Time
}

type reading struct {
	census            host.Census
	memory, processes host.Supply
}

// recent returns a reading that is as new as a small share of one processor can keep it.
func (l *lookout) recent() reading {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !time.Now().Before(l.due) {
		l.read()
	}
	return l.last
}

func (l *lookout) now() reading {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.read()
	return l.last
}

func (l *lookout) read() {
	began, census := time.Now(), host.TakeCensus()
	l.last = reading{census: census, memory: host.This.Memory(), processes: host.This.Processes(census)}
	l.due = time.Now().Add(min(max(30*time.Since(began), 100*time.Millisecond), 500*time.Millisecond))
}

func (l *lookout) noteCrowding() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.crowded, l.due = time.Now(), time.Time{}
}

func (l *lookout) crowdedSince(then time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.crowded.After(then)
}
