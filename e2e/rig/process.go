package rig

import (
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"github.com/atelier-works/factory/internal/testkit"
)

// descendants lists the living processes below one.
func descendants(pid int) (found []procfs.ProcStat) {
	children := map[int][]procfs.ProcStat{}
	for _, process := range Must(procfs.AllProcs()) {
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	found = children[pid]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
	}
	return found
}

func alive(seen procfs.ProcStat) bool {
	process, err := procfs.NewProc(seen.PID)
	if err != nil {
		return false
	}
	now, err := process.Stat()
	return err == nil && now.Starttime == seen.Starttime && now.State != "Z"
}

// KillAndBury is kill -9 of the daemon alone. It fails the test if a child
// outlives it, and returns how many there were.
func (d *Daemon) KillAndBury() int {
	d.T.Helper()
	children := descendants(d.PID())
	d.Kill()
	// Well short of the minute after which an orphaned git would give up by itself.
	deadline := time.Now().Add(20 * time.Second)
	for _, child := range children {
		testkit.Eventually(d.T, child.Comm+" to die", func() bool { return !alive(child) || time.Now().After(deadline) })
		if alive(child) {
			d.T.Errorf("%s outlived the daemon", child.Comm)
		}
	}
	return len(children)
}

// Children counts the living processes below the daemon.
func (d *Daemon) Children() int {
	return len(slices.DeleteFunc(descendants(d.PID()), func(child procfs.ProcStat) bool { return !alive(child) }))
}
