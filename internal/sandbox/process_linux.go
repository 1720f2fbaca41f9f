package sandbox

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/host"
)

const (
	descriptorDir = "/proc/self/fd"
	maxrssBytes   = 1024
)

// shieldProcess keeps other processes of the same user out of this one's
// memory, environment and descriptors.
func shieldProcess() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

// adoptOrphans makes this process the parent of descendants that lose theirs.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// volunteerForOOM has the kernel, when memory runs out, kill this process's children before the daemon or its database.
func volunteerForOOM() {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) // where that is denied, the watch remains
}

func killChildren() {
	for _, process := range host.TakeCensus() {
		if process.Parent == os.Getpid() {
			_ = unix.Kill(process.PID, unix.SIGKILL)
		}
	}
}
