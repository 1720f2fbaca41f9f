package work_test

import (
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestShortageSaid(t *testing.T) {
	for complaint, want := range map[string]work.Resource{
		"error: cannot fork() for git-remote-http: Resource temporarily unavailable\nfatal: early EOF": work.Processes,
		"fatal: unable to create thread: Resource temporarily unavailable\n":                           work.Processes,
		"bwrap: Can't open /proc/self/mountinfo: Too many open files":                                  work.Descriptors,
		"cp: error writing 'a': No space left on device":                                               work.Disk,
		"remote: fatal: mmap failed: Cannot allocate memory":                                           "",
		"cp: cannot open 'x: too many open files': Permission denied":                                  "",
	} {
		var got work.Resource
		if short := work.ShortageSaid(complaint); short != nil {
			got = short.Resource
		}
		if got != want {
			t.Errorf("%q tells of %q, want %q", complaint, got, want)
		}
	}
}
