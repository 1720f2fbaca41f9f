package daemon

import "context"

// buildPulls makes what carries a pull request until it is ready.
func (d *Daemon) buildPulls(context.Context) error { return nil }
