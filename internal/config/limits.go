package config

import (
	"strconv"
	"strings"
)

// Limits bound each run of the agent, of setup and of a check.
type Limits struct {
	Memory    SizeLimit `json:"memory" doc:"The memory that the processes of one run may hold. Unset, it is what the host can spare."`
	Processes int       `json:"processes" max:"4000000" doc:"The processes and threads that one run may have. 0 is half of those that factory may have."`
	Disk      SizeLimit `json:"disk" doc:"The disk space that the files written by one run may take. Unset, it is what the disk can spare."`
}

// Below these, no run could even start.
const (
	leastMemory    SizeLimit = 64 << 20
	leastProcesses           = 16
	leastDisk      SizeLimit = 1 << 20
)

func (d *decoder) checkLimits(limits Limits) {
	refuse := func(name, set, least string) {
		key := "sandbox.limits." + name
		d.report(d.lines[key], key, "nothing could run within %s: write at least %s, or leave it out", set, least)
	}
	if limits.Memory > 0 && limits.Memory < leastMemory {
		refuse("memory", limits.Memory.String(), leastMemory.String())
	}
	if limits.Processes > 0 && limits.Processes < leastProcesses {
		refuse("processes", strconv.Itoa(limits.Processes), strconv.Itoa(leastProcesses))
	}
	if limits.Disk > 0 && limits.Disk < leastDisk {
		refuse("disk", limits.Disk.String(), leastDisk.String())
	}
}

// SizeLimit is a Size that may be left empty, which is zero.
type SizeLimit Size

// UnmarshalText reads a Size, or nothing.
func (l *SizeLimit) UnmarshalText(text []byte) error {
	if strings.TrimSpace(string(text)) == "" {
		*l = 0
		return nil
	}
	return (*Size)(l).UnmarshalText(text)
}

func (l SizeLimit) String() string {
	if l == 0 {
		return ""
	}
	return Size(l).String()
}

// MarshalText writes what String does.
func (l SizeLimit) MarshalText() ([]byte, error) { return []byte(l.String()), nil }
