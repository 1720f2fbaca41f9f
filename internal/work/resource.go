package work

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
)

// Resource is something of which a host has only so much.
type Resource string

// The resources. All but Descriptors are also keys of sandbox.limits.
const (
	Memory      Resource = "memory"
	Processes   Resource = "processes" // and threads, which the kernel counts alike
	Disk        Resource = "disk"
	Descriptors Resource = "descriptors"
)

// Noun names the resource in a sentence.
func (r Resource) Noun() string {
	return map[Resource]string{Memory: "memory", Processes: "processes and threads", Disk: "disk space", Descriptors: "file descriptors"}[r]
}

// Amount writes a quantity of the resource, such as "2.0 GiB of memory".
func (r Resource) Amount(n int64) string {
	switch {
	case r == Processes || r == Descriptors:
		return fmt.Sprintf("%d %s", n, r.Noun())
	case n >= 1<<30:
		return fmt.Sprintf("%.1f GiB of %s", float64(n)/(1<<30), r.Noun())
	case n >= 1<<20:
		return fmt.Sprintf("%d MiB of %s", n>>20, r.Noun())
	}
	return fmt.Sprintf("%d bytes of %s", n, r.Noun())
}

// Excess is the limit at which a run was stopped.
type Excess struct {
	Resource   Resource `json:"resource" jsonschema:"memory, processes or disk."`
	Limit      int64    `json:"limit" jsonschema:"In bytes, or in processes and threads."`
	Configured bool     `json:"configured" jsonschema:"The limit is that of sandbox.limits, and not what the host could spare."`
}

// Ending completes "it was".
func (e Excess) Ending() string {
	if e.Configured {
		return fmt.Sprintf("stopped for taking more than %s, which is sandbox.limits.%s", e.Resource.Amount(e.Limit), e.Resource)
	}
	return fmt.Sprintf("stopped for taking more than %s, which is all that the host could spare", e.Resource.Amount(e.Limit))
}

// Reason says what happened to a run, and what an operator can do.
func (e Excess) Reason(subject string) Reason {
	next := fmt.Sprintf("If it needs that much, give factory more %s.", e.Resource.Noun())
	if e.Configured {
		next = fmt.Sprintf("If it needs that much, raise `sandbox.limits.%s`.", e.Resource)
	}
	return Reason{Code: "over_limit", Message: subject + " was " + e.Ending() + ".", Next: next}
}

// Shortage is the error of work that found the host short of something through no fault of its own.
type Shortage struct{ Resource Resource }

func (s *Shortage) Error() string { return "the host is short of " + s.Resource.Noun() }

// shortages are the errors by which the kernel refuses a resource.
var shortages = []struct {
	errno    syscall.Errno
	resource Resource
}{
	{syscall.ENOSPC, Disk}, {syscall.EDQUOT, Disk}, {syscall.ENOMEM, Memory}, {syscall.EAGAIN, Processes},
	{syscall.EMFILE, Descriptors}, {syscall.ENFILE, Descriptors},
}

// ShortageIn returns the shortage behind an error, or nil.
func ShortageIn(err error) *Shortage {
	if short, ok := errors.AsType[*Shortage](err); ok {
		return short
	}
	for _, known := range shortages {
		if errors.Is(err, known.errno) {
			return &Shortage{known.resource}
		}
	}
	return nil
}

// ShortageSaid returns the shortage that a trusted program complains of, or nil. Such a program
// passes on the kernel's error by ending a line with the C library's words for it.
func ShortageSaid(complaint string) *Shortage {
	for line := range strings.Lines(strings.ToLower(complaint)) {
		for _, known := range shortages {
			// What a git server complains of is a matter of its own host.
			if strings.HasSuffix(strings.TrimSpace(line), ": "+known.errno.Error()) && !strings.HasPrefix(line, "remote:") {
				return &Shortage{known.resource}
			}
		}
	}
	return nil
}
