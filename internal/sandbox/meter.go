package sandbox

import (
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/host"
)

// hostMeter reads the host's processes and memory once for all runs.
type hostMeter struct {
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
func (m *hostMeter) recent() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !time.Now().Before(m.due) {
		m.read()
	}
	return m.last
}

func (m *hostMeter) now() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.read()
	return m.last
}

func (m *hostMeter) read() {
	began, census := time.Now(), host.TakeCensus()
	m.last = reading{census: census, memory: host.This.Memory(), processes: host.This.Processes(census)}
	m.due = time.Now().Add(min(max(30*time.Since(began), 100*time.Millisecond), 500*time.Millisecond))
}

func (m *hostMeter) noteCrowding() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.crowded, m.due = time.Now(), time.Time{}
}

func (m *hostMeter) crowdedSince(then time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.crowded.After(then)
}
