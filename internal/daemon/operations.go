package daemon

import "context"

// buildOperations makes what an operator steers the daemon with.
func (d *Daemon) buildOperations(context.Context) error { return nil }
