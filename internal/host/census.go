package host

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Process is one process at one moment.
type Process struct {
	PID, Parent int
	Threads     int64
	Resident    int64 // in bytes
}

// Census is a list of processes.
type Census []Process

// TakeCensus lists the processes that this one can see. It is empty on a system without /proc.
func TakeCensus() (census Census) {
	const parent, threads, resident = 1, 17, 21 // counted from the state
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent ...", and a name can hold anything.
		stat := This.read(procDir(pid), "stat")
		if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > resident {
			census = append(census, Process{
				PID: pid, Parent: int(number(fields[parent])), Threads: number(fields[threads]),
				Resident: number(fields[resident]) * int64(os.Getpagesize()),
			})
		}
	}
	return census
}

func procDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

// Below returns the descendants of a process.
func (c Census) Below(pid int) Census {
	children := map[int]Census{}
	for _, process := range c {
		children[process.Parent] = append(children[process.Parent], process)
	}
	take := func(pid int) Census {
		defer delete(children, pid) // ids that were reused meanwhile could form a ring
		return children[pid]
	}
	found := take(pid)
	for i := 0; i < len(found); i++ {
		found = append(found, take(found[i].PID)...)
	}
	return found
}

// OfUser returns the processes of this one's user.
func (c Census) OfUser() Census {
	user := uint32(os.Getuid())
	return slices.DeleteFunc(slices.Clone(c), func(process Process) bool {
		var stat unix.Stat_t
		return unix.Stat(procDir(process.PID), &stat) != nil || stat.Uid != user
	})
}

// Threads counts the processes' threads.
func (c Census) Threads() (count int64) {
	for _, process := range c {
		count += process.Threads
	}
	return count
}

// Resident is the processes' memory, in which a page that several share counts several times.
func (c Census) Resident() (bytes int64) {
	for _, process := range c {
		bytes += process.Resident
	}
	return bytes
}

// Proportional counts a shared page once, and takes far longer to find out.
func (c Census) Proportional() (bytes int64) {
	for _, process := range c {
		rollup, err := os.ReadFile(path.Join(procDir(process.PID), "smaps_rollup"))
		if os.IsPermission(err) { // it has closed its memory to us
			bytes += process.Resident
		}
		bytes += field(string(rollup), "Pss:") << 10
	}
	return bytes
}

// Unlinked is the disk space of the files that the processes have deleted and still hold open.
func (c Census) Unlinked() (bytes int64) {
	const blockBytes = 512
	seen := map[uint64]bool{}
	for _, process := range c {
		dir := path.Join(procDir(process.PID), "fd")
		entries, _ := os.ReadDir(dir) // it may have ended
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			target, _ := os.Readlink(name)
			var stat unix.Stat_t
			if strings.HasSuffix(target, " (deleted)") && !strings.HasPrefix(target, "/memfd:") && unix.Stat(name, &stat) == nil && !seen[stat.Ino] {
				seen[stat.Ino], bytes = true, bytes+stat.Blocks*blockBytes
			}
		}
	}
	return bytes
}
