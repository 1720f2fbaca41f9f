package daemon

import "context"

// buildSystemd reports to the service manager.
func (d *Daemon) buildSystemd(context.Context) error { return nil }
