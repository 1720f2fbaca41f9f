package sandbox

import "testing"

// The test with Claude Code is outside the package, because the scripted model
// imports this one.
var (
	Confining     = confining
	Write         = write
	NewMarker     = newMarker
	LeaveBehind   = leaveBehind
	ProcessesWith = processesWith
	Exists        = exists
)

// NewFixture returns a sandbox whose made-up network leads only to servers.
func NewFixture(t *testing.T, mode string, servers ...string) (s *Sandbox, spec Spec, state string) {
	t.Helper()
	f := newFixture(t, Options{Mode: mode})
	f.internet.routes = map[string]string{}
	for _, address := range servers {
		f.internet.routes[address] = address
	}
	return f.Sandbox, f.spec, f.state
}
