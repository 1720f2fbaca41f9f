package doctor

import (
	"fmt"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// Below these, an agent and a modest test suite may not fit side by side.
const (
	fewProcesses = 128
	littleMemory = 1 << 30
	littleDisk   = 100 << 20
)

// limits goes by what this process may have, which is the daemon's only if both are started alike.
func (e *exam) limits() Verdict {
	return verdictOnLimits(e.Config.Sandbox.Limits, host.This.Memory(), host.This.Processes(host.TakeCensus()))
}

func verdictOnLimits(set config.Limits, memory, processes host.Supply) Verdict {
	if memory.Capacity == 0 || processes.Capacity == 0 {
		return warning("this system does not show a run's memory and processes, so only its disk space is limited", "run factory on Linux")
	}
	allowed := sandbox.Limits{Memory: int64(set.Memory), Processes: int64(set.Processes)}.Allowed(memory, processes)
	disk := "the disk space that can be spared"
	if set.Disk > 0 {
		disk = work.Disk.Amount(int64(set.Disk))
	}
	detail := fmt.Sprintf("a run may take %s, %s, and %s", work.Memory.Amount(allowed.Memory), work.Processes.Amount(allowed.Processes), disk)
	for _, limit := range []struct {
		resource             work.Resource
		set, allowed, little int64
	}{
		{work.Memory, int64(set.Memory), allowed.Memory, littleMemory},
		{work.Processes, int64(set.Processes), allowed.Processes, fewProcesses},
		{work.Disk, int64(set.Disk), int64(set.Disk), littleDisk},
	} {
		key, noun := "sandbox.limits."+string(limit.resource), limit.resource.Noun()
		switch {
		case limit.set > limit.allowed:
			return warning(detail+"; "+key+" is more than the host can spare", "lower it, or give factory more "+noun)
		case limit.set > 0 && limit.allowed < limit.little:
			return warning(detail+"; an agent and its commands may not fit in that", "raise "+key)
		case limit.allowed > 0 && limit.allowed < limit.little:
			return warning(detail+"; an agent and its commands may not fit in that", "give factory more "+noun)
		}
	}
	return ok(detail)
}
