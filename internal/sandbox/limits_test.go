package sandbox

import (
	"reflect"
	"testing"

	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/work"
)

// Each hog is of a fixed size, and gives up after a minute.
func TestARunIsStoppedAtItsLimit(t *testing.T) {
	const sixtyMiB = `perl -e '$held = "x"; $held x= 60 << 20; sleep 60'`
	limits := Limits{Memory: 100 << 20, Processes: 20, Disk: 20 << 20}
	for _, mode := range everyMode(t) {
		f := newFixture(t, Options{Mode: mode, Limits: func() Limits { return limits }})
		hogs := map[string]work.Excess{
			sixtyMiB + " & setsid " + sixtyMiB + "; wait":                    {Resource: work.Memory, Limit: limits.Memory},
			"for i in $(seq 30); do setsid sleep 60 & done; wait":            {Resource: work.Processes, Limit: limits.Processes},
			"for i in $(seq 30); do sleep 60 & done; exit 1":                 {Resource: work.Processes, Limit: limits.Processes},
			"head -c 60M /dev/urandom >big; sleep 60":                        {Resource: work.Disk, Limit: limits.Disk},
			"head -c 60M /dev/urandom >$TMPDIR/big":                          {Resource: work.Disk, Limit: limits.Disk},
			"exec 3>big; rm big; head -c 60M /dev/urandom >&3; sleep 60; : ": {Resource: work.Disk, Limit: limits.Disk},
		}
		if mode == Bubblewrap {
			hogs["head -c 120M /dev/zero >/dev/shm/big; sleep 60"] = work.Excess{Resource: work.Memory, Limit: limits.Memory}
		}
		for command, want := range hogs {
			want.Configured = true
			if got := f.shell(t, "echo kept >small; "+command); !reflect.DeepEqual(got.Strain, Strain{Exceeded: &want}) {
				t.Errorf("under %s, %s\nended with %d at %+v, want %+v:\n%s", mode, command, got.ExitCode, got.Exceeded, want, got.Output)
			}
			f.prints(t, "ls", "small")
		}
		if got := f.Exceeded(work.Processes); got != 2 {
			t.Errorf("under %s, %d runs are counted for their processes", mode, got)
		}
		// Pages that processes share count once.
		shares := `perl -e '$held = "x"; $held x= 40 << 20; fork; fork; sleep 1; 1 while wait > 0'; cat /proc/self/oom_score_adj; exit 3`
		if got := f.shell(t, shares); got.Exceeded != nil || got.ExitCode != 3 || got.Output != "1000\n" {
			t.Errorf("under %s, a run within its limits ended with %d at %+v:\n%s", mode, got.ExitCode, got.Exceeded, got.Output)
		}
	}
}

func TestWhoIsBlamedWithoutALimit(t *testing.T) {
	const gib = 1 << 30
	memory, processes := memoryAllowance(0, host.Supply{Capacity: 8 * gib}), processAllowance(0, host.Supply{Capacity: 1000})
	for name, c := range map[string]struct {
		allowance
		held, free int64
		blamed     bool
	}{
		"most of the memory, while there is more": {memory, 7 * gib, 600 << 20, false},
		"most of the memory, down to the reserve": {memory, 7 * gib, 500 << 20, true},
		"a little memory, beside a hog":           {memory, gib, 0, false},
		"half of the processes":                   {processes, 500, 400, false},
		"more than half":                          {processes, 501, 400, true},
		"a few processes, beside a hog":           {processes, 50, 0, false},
		"half of a small disk":                    {diskAllowance(0, host.Supply{Capacity: 400 << 20}), 200 << 20, 90 << 20, true},
		"the last of a large disk":                {diskAllowance(0, host.Supply{Capacity: 500 * gib}), 200 << 20, 90 << 20, false},
		"gigabytes of a large disk":               {diskAllowance(0, host.Supply{Capacity: 500 * gib}), 3 * gib, 90 << 20, true},
		"a system that does not say":              {memoryAllowance(0, host.Supply{}), gib, 0, false},
	} {
		if got := c.excess(c.held, c.short(host.Supply{Capacity: 1, Free: c.free})); (got != nil) != c.blamed {
			t.Errorf("%s: the excess is %+v", name, got)
		}
	}
}

func TestAFailureAfterTheKernelKilledForMemory(t *testing.T) {
	for largest, want := range map[int64]Strain{
		600: {Exceeded: &work.Excess{Resource: work.Memory, Limit: 600}},
		100: {Starved: &work.Shortage{Resource: work.Memory}},
	} {
		w := &watch{
			meter: new(hostMeter), memory: memoryAllowance(0, host.Supply{Capacity: 1000}),
			oomKills: host.This.OOMKills() - 1, lacked: map[work.Resource]bool{},
		}
		if w.explainFailure(report{LargestProcess: largest}); !reflect.DeepEqual(w.stopped, want) {
			t.Errorf("with %d of 1000 bytes: %+v and %+v", largest, w.stopped.Exceeded, w.stopped.Starved)
		}
	}
}
