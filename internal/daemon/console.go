package daemon

import "context"

// buildConsole makes the Console.
func (d *Daemon) buildConsole(context.Context) error { return nil }
