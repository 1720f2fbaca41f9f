// Package host reads how much memory, how many processes and how much disk space this process
// and its children may have, and how much of that is left. It changes nothing.
package host

import (
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Supply is how much there is of something. A zero Capacity means that the system does not say.
type Supply struct{ Capacity, Free int64 }

// within narrows a supply by one more limit. A capacity of zero or less is no limit.
func (s Supply) within(capacity, used int64) Supply {
	switch {
	case capacity <= 0:
		return s
	case s.Capacity == 0:
		return Supply{capacity, max(capacity-used, 0)}
	}
	return Supply{min(s.Capacity, capacity), min(s.Free, max(capacity-used, 0))}
}

// Disk is the space on the file system that holds dir. One that is out of inodes has none.
func Disk(dir string) (Supply, error) {
	const fewInodes = 1000
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return Supply{}, fmt.Errorf("measure the free space: %w", err)
	}
	if stat.Files > 0 && stat.Ffree < fewInodes {
		stat.Bavail = 0
	}
	block := uint64(stat.Bsize)
	return Supply{Capacity: int64(stat.Blocks * block), Free: int64(stat.Bavail * block)}, nil
}

// System is the directory that holds proc and sys.
type System string

// This is the running system.
const This System = "/"

// Memory is the least that the machine and this process's control groups allow.
// Cached files count as free, and so does the machine's swap space.
func (s System) Memory() Supply {
	info := s.read("proc/meminfo")
	total := (field(info, "MemTotal:") + field(info, "SwapTotal:")) << 10
	supply := Supply{}.within(total, total-(field(info, "MemAvailable:")+field(info, "SwapFree:"))<<10)
	for _, dir := range s.groups("memory") {
		for _, names := range []struct{ ceiling, used, prefix string }{
			{"memory.max", "memory.current", ""}, {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
		} {
			if ceiling := s.number(dir, names.ceiling); ceiling > 0 && ceiling < total {
				stat := s.read(dir, "memory.stat")
				cached := field(stat, names.prefix+"active_file") + field(stat, names.prefix+"inactive_file")
				supply = supply.within(ceiling, s.number(dir, names.used)-cached)
			}
		}
	}
	return supply
}

// OOMKills counts the processes that the kernel has killed for want of memory: in this
// process's control group if that keeps count, and otherwise on the machine.
func (s System) OOMKills() int64 {
	for _, dir := range s.groups("memory") {
		if events := s.read(dir, "memory.events") + s.read(dir, "memory.oom_control"); events != "" {
			return field(events, "oom_kill")
		}
	}
	return field(s.read("proc/vmstat"), "oom_kill")
}

// Processes is the least that the kernel, this process's control groups and its user's limit allow.
// Each thread counts as one.
func (s System) Processes(census Census) Supply {
	var supply Supply
	if load := strings.Fields(s.read("proc/loadavg")); len(load) > 3 {
		_, all, _ := strings.Cut(load[3], "/")
		supply = supply.within(s.number("proc/sys/kernel/threads-max"), number(all)).within(s.number("proc/sys/kernel/pid_max"), number(all))
	}
	for _, dir := range s.groups("pids") {
		supply = supply.within(s.number(dir, "pids.max"), s.number(dir, "pids.current"))
	}
	var limit unix.Rlimit
	if len(census) > 0 && os.Getuid() != 0 && unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil { // the limit does not bind root
		supply = supply.within(int64(limit.Cur), census.OfUser().Threads())
	}
	return supply
}

// groups lists the directories of this process's control group and those above it, in either version.
func (s System) groups(controller string) (dirs []string) {
	for line := range strings.Lines(s.read("proc/self/cgroup")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 || parts[1] != "" && parts[1] != controller {
			continue
		}
		for group := path.Join("/", parts[2]); ; group = path.Dir(group) {
			dirs = append(dirs, path.Join("sys/fs/cgroup", parts[1], group))
			if group == "/" {
				break
			}
		}
	}
	return dirs
}

func (s System) read(name ...string) string {
	text, _ := os.ReadFile(path.Join(string(s), path.Join(name...))) // each system has only some of these files
	return string(text)
}

// number parses a number. It returns 0 for anything else, such as "max".
func (s System) number(name ...string) int64 { return number(s.read(name...)) }

// number is 0 for what is none, such as "max".
func number(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}

// field is the number that follows a name at the start of a line.
func field(text, name string) int64 {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == name {
			return number(words[1])
		}
	}
	return 0
}
