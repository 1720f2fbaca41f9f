package sandbox

import (
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/work"
)

const (
	diskInterval    = 25 * time.Millisecond
	processInterval = 100 * time.Millisecond
	// heavyWriting is how much a run must have written to be stopped for a disk that fills.
	heavyWriting = 16 << 20
	// processesToStart covers a helper and a shell.
	processesToStart = 16
)

// watch keeps one run within its limits.
type watch struct {
	meter                   *hostMeter
	mode                    string
	memory, processes, disk allowance
	scratch                 string   // on the disk that is watched
	own, kept               []string // where the run can write; nothing is deleted in the second
	began                   time.Time
	since                   dirs.Moment
	oomKills                int64
	toMeasure               chan struct{}

	mu        sync.Mutex
	stopped   Strain
	lacked    map[work.Resource]bool // what the host was short of at some time
	peak      Limits                 // the most that the run was seen to hold
	free      int64                  // on the disk, at the last look
	fallen    int64                  // by how much that has fallen since the run's files were measured
	allFallen int64                  // and since it began
}

// newWatch returns a *work.Shortage if the host has no processes to spare.
func (s *Sandbox) newWatch(r *run) (*watch, error) {
	limits, seen := s.limits(), s.meter.recent()
	disk, err := host.Disk(r.scratch.dir)
	if err != nil {
		return nil, err
	}
	w := &watch{
		meter: &s.meter, mode: s.mode, scratch: r.scratch.dir, began: time.Now(), oomKills: host.This.OOMKills(),
		memory: memoryAllowance(limits.Memory, seen.memory), processes: processAllowance(limits.Processes, seen.processes),
		disk: diskAllowance(limits.Disk, disk), free: disk.Free, lacked: map[work.Resource]bool{}, toMeasure: make(chan struct{}, 1),
		own: []string{r.scratch.dir, r.spec.Dir, r.spec.Home}, kept: slices.Clone(r.spec.WritePaths),
	}
	if r.spec.CacheLayer != "" {
		w.own = append(w.own, r.spec.CacheLayer)
	} else {
		w.kept = append(w.kept, r.spec.Cache)
	}
	if w.since, err = dirs.ChangedAt(r.scratch.dir); err != nil || seen.processes.Capacity == 0 {
		return w, err
	}
	spare := seen.processes.Free - w.processes.reserve
	if spare < processesToStart {
		return nil, &work.Shortage{Resource: work.Processes}
	}
	// The kernel refuses what would come too fast for the watch. Under bubblewrap it
	// counts the run's processes alone, and elsewhere all those of the user.
	if r.plan.MaxProcesses = spare + seen.census.OfUser().Threads(); s.mode == Bubblewrap {
		r.plan.MaxProcesses = min(spare, max(w.processes.limit, w.processes.most)+2*processesToStart)
	}
	return w, nil
}

// keep watches the processes below root, and calls stop if they have to end. It returns once over is closed.
func (w *watch) keep(root int, over <-chan struct{}, stop func()) {
	var loops sync.WaitGroup
	every := func(interval time.Duration, look func()) {
		loops.Go(func() {
			for ticks := time.Tick(interval); ; {
				select {
				case <-over:
					return
				case <-ticks:
				}
				if look(); w.strain() != (Strain{}) {
					stop()
					return
				}
			}
		})
	}
	// Apart, since counting files or processes can take longer than filling a disk.
	every(diskInterval, w.lookAtDisk)
	every(processInterval, func() { w.lookAtProcesses(root) })
	for {
		select {
		case <-w.toMeasure:
			w.measureFiles(w.meter.recent().census.Below(root))
		case <-over:
			loops.Wait()
			return
		}
	}
}

func (w *watch) lookAtProcesses(root int) {
	seen := w.meter.recent()
	family, inMemoryFiles := seen.census.Below(root), int64(0)
	if w.mode == Bubblewrap {
		if len(family) < 2 {
			return
		}
		family = family[1:] // without the helper
		// The run's own /dev/shm is seen through one of its processes.
		if dev, err := host.Disk("/proc/" + strconv.Itoa(family[len(family)-1].PID) + "/root/dev/shm"); err == nil {
			inMemoryFiles = dev.Capacity - dev.Free
		}
	}
	memory := family.Resident() + inMemoryFiles
	if w.memory.excess(memory, true) != nil {
		memory = max(family.Proportional(), inMemoryFiles)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.peak.Memory, w.peak.Processes = max(w.peak.Memory, memory), max(w.peak.Processes, family.Threads())
	w.noteProcesses(seen.processes)
	w.stopAt(w.memory.excess(memory, w.memory.short(seen.memory)))
	w.stopAt(w.processes.excess(family.Threads(), w.processes.short(seen.processes)))
}

// noteProcesses allows for the kernel's refusing them a little before the reserve.
func (w *watch) noteProcesses(supply host.Supply) {
	supply.Free -= processesToStart
	w.lacked[work.Processes] = w.lacked[work.Processes] || w.processes.short(supply)
}

// lookAtDisk costs one system call. The run's files are measured only once enough
// space has gone, by anyone's doing, for that to matter.
func (w *watch) lookAtDisk() {
	supply, err := host.Disk(w.scratch)
	if err != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	fall := max(w.free-supply.Free, 0)
	w.free, w.fallen, w.allFallen = supply.Free, w.fallen+fall, w.allFallen+fall
	due := max((supply.Free-w.disk.reserve)/2, heavyWriting)
	if w.disk.limit > 0 {
		due = min(due, max(w.disk.limit-w.peak.Disk, w.disk.limit/10))
	}
	if w.fallen >= due {
		select {
		case w.toMeasure <- struct{}{}:
			w.fallen = 0
		default:
		}
	}
	short := w.disk.short(supply)
	w.lacked[work.Disk] = w.lacked[work.Disk] || short
	if w.stopAt(w.disk.excess(w.peak.Disk, false)); short && w.peak.Disk >= heavyWriting && w.stopped == (Strain{}) {
		w.stopped.Starved = &work.Shortage{Resource: work.Disk} // whose fault it is shows when its files hold still
	}
}

func (w *watch) measureFiles(family host.Census) {
	bytes := dirs.WrittenSince(w.since, slices.Concat(w.own, w.kept)...).Bytes + family.Unlinked()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.peak.Disk = max(w.peak.Disk, bytes)
}

// stopAt keeps the first excess. The caller holds the lock.
func (w *watch) stopAt(excess *work.Excess) {
	if excess == nil || w.stopped != (Strain{}) {
		return
	}
	if w.stopped.Exceeded = excess; excess.Resource == work.Processes {
		w.meter.noteCrowding()
	}
}

func (w *watch) strain() Strain {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stopped
}

// conclude judges a run that is over, and is no longer kept. If it ran out of disk, its large files are deleted.
func (w *watch) conclude(end report, failed bool) Strain {
	killedForDisk := w.stopped.Starved != nil
	if w.lookAtDisk(); !killedForDisk {
		w.stopped.Starved = nil // it has ended by itself
	}
	if w.lacked[work.Disk] || w.disk.limit > 0 && w.allFallen > w.disk.limit/2 {
		w.measureFiles(nil)
	}
	excess := w.disk.excess(w.peak.Disk, w.lacked[work.Disk])
	if excess != nil && w.stopped.Exceeded == nil {
		w.stopped = Strain{Exceeded: excess}
	}
	if excess != nil || killedForDisk {
		for _, file := range dirs.WrittenSince(w.since, w.own...).Large {
			_ = os.Remove(file) // what stays goes with its tree
		}
	}
	if failed && w.stopped == (Strain{}) {
		w.explainFailure(end)
	}
	return w.stopped
}

// explainFailure looks for what the kernel refused the run, or did to it, between two looks.
func (w *watch) explainFailure(end report) {
	w.noteProcesses(w.meter.now().processes)
	w.lacked[work.Processes] = w.lacked[work.Processes] || w.meter.crowdedSince(w.began)
	w.lacked[work.Memory] = host.This.OOMKills() > w.oomKills
	w.stopAt(w.memory.excess(max(w.peak.Memory, end.LargestProcess), w.lacked[work.Memory]))
	w.stopAt(w.processes.excess(max(w.peak.Processes, end.Leftovers), w.lacked[work.Processes]))
	for _, resource := range []work.Resource{work.Disk, work.Memory, work.Processes} {
		if w.lacked[resource] && w.stopped == (Strain{}) {
			w.stopped.Starved = &work.Shortage{Resource: resource}
		}
	}
}
