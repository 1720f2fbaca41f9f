// Package claude is the harness's driver for Claude Code. It runs one `claude -p` process
// in the sandbox, reports what it does and spends while it runs, and classifies how it
// ended. It knows nothing of work items, budgets or retries.
package claude

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider"
)

// Runner is the harness.Driver for Claude Code.
type Runner struct {
	host     harness.Host
	command  string
	provider *provider.Provider
	grace    time.Duration
}

// NewRunner checks that Claude Code is installed. command is a path, or a name to look up on PATH.
func NewRunner(host harness.Host, command string, seller *provider.Provider) (*Runner, error) {
	_, err := CLI.Find(command)
	return &Runner{host: host, command: command, provider: seller, grace: grace}, err
}

// CheckInstalled is that of harness.Driver.
func (r *Runner) CheckInstalled(ctx context.Context) error {
	return CLI.CheckInstalled(ctx, r.host.Sandbox, r.command)
}
