package sandbox

import (
	"maps"
	"sync"

	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/work"
)

// Supplies are what the daemon and its runs share, as far as the system says.
func (s *Sandbox) Supplies() map[work.Resource]host.Supply {
	seen := s.meter.recent()
	disk, _ := host.Disk(s.tempDir) // one that cannot be measured is left out below
	all := map[work.Resource]host.Supply{work.Memory: seen.memory, work.Processes: seen.processes, work.Disk: disk}
	maps.DeleteFunc(all, func(_ work.Resource, supply host.Supply) bool { return supply.Capacity == 0 })
	return all
}

// Exceeded counts the runs that have met each limit since Open.
func (s *Sandbox) Exceeded(resource work.Resource) int64 {
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	return s.tally.exceeded[resource]
}

type tally struct {
	mu       sync.Mutex
	exceeded map[work.Resource]int64
}

func (t *tally) add(excess work.Excess) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exceeded == nil {
		t.exceeded = map[work.Resource]int64{}
	}
	t.exceeded[excess.Resource]++
}
