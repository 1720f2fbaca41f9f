package daemon

import (
	"context"
	"runtime/debug"
	"time"
)

// shedMemory gives back, soon after the start and then each minute, what the
// start or a burst of work has left resident.
func shedMemory(ctx context.Context) {
	for rest := 2 * time.Second; ; rest = time.Minute {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		debug.FreeOSMemory()
		unmapColdCode()
	}
}
