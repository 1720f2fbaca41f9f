package claude

import "time"

// BePatient leaves Claude Code the time to report that it needs on a starved machine.
func (r *Runner) BePatient() { r.grace = time.Minute }
