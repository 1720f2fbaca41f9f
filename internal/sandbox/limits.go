package sandbox

import (
	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/work"
)

// Limits bound each run. Where one is zero, a run may take what the host can spare.
type Limits struct {
	Memory    int64 // in bytes
	Processes int64 // with their threads
	Disk      int64 // the bytes of the files that it writes
}

// Strain says that a run did not end as it would have with more room. At most one field is set.
type Strain struct {
	// Exceeded is the limit that the run itself met.
	Exceeded *work.Excess
	// Starved is what the host lacked while the run failed, so that its failure says nothing.
	Starved *work.Shortage
}

// allowance is the rules for one resource.
type allowance struct {
	resource work.Resource
	limit    int64 // the operator's, or 0
	reserve  int64 // what stays free for the daemon and its database
	// undue is how much a run must hold for the host's shortage to be its own doing.
	undue int64
	// most, if set, ends a run even while the host has room.
	most int64
}

func memoryAllowance(limit int64, supply host.Supply) allowance {
	return allowance{resource: work.Memory, limit: limit, reserve: min(supply.Capacity/10, 512<<20), undue: supply.Capacity / 2}
}

// processAllowance stops a run well before the reserve, since its neighbours need processes too.
func processAllowance(limit int64, supply host.Supply) allowance {
	a := allowance{resource: work.Processes, limit: limit, reserve: min(supply.Capacity/5, 256), undue: supply.Capacity / 3}
	if limit == 0 {
		a.most = supply.Capacity / 2
	}
	return a
}

func diskAllowance(limit int64, supply host.Supply) allowance {
	const reserve = 100 << 20
	return allowance{resource: work.Disk, limit: limit, reserve: reserve, undue: min(supply.Capacity/4, 2<<30)}
}

// short reports whether the host is down to the reserve.
func (a allowance) short(supply host.Supply) bool {
	return supply.Capacity > 0 && supply.Free <= a.reserve
}

// excess returns the limit that a run has met by holding so much, or nil.
func (a allowance) excess(held int64, short bool) *work.Excess {
	switch {
	case a.limit > 0 && held > a.limit:
		return &work.Excess{Resource: a.resource, Limit: a.limit, Configured: true}
	case a.most > 0 && held > a.most:
		return &work.Excess{Resource: a.resource, Limit: a.most}
	case short && a.undue > 0 && held >= a.undue:
		return &work.Excess{Resource: a.resource, Limit: held}
	}
	return nil
}

// Allowed is the most that one run may take on this host, were it otherwise idle. Disk stays as it is.
func (l Limits) Allowed(memory, processes host.Supply) Limits {
	most := func(a allowance, room int64) int64 {
		room = max(room-a.reserve, 0)
		if bound := max(a.limit, a.most); bound > 0 {
			return min(bound, room)
		}
		return room
	}
	return Limits{
		Memory:    most(memoryAllowance(l.Memory, memory), memory.Capacity),
		Processes: most(processAllowance(l.Processes, processes), processes.Capacity),
		Disk:      l.Disk,
	}
}
