// Package claude is the harness's driver for Claude Code. It runs one `claude -p` process
// in the sandbox, reports what it does and spends while it runs, and classifies how it
// ended. It knows nothing of work items, budgets or retries.
package claude

import (
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/work"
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
	_, err := Find(command)
	return &Runner{host: host, command: command, provider: seller, grace: grace}, err
}

// Find returns the file behind a command. Each run looks again, because an
// update of Claude Code moves its link to another file.
func Find(command string) (string, error) {
	path, err := harness.Find(command)
	if err != nil {
		return "", work.WithRemedy(fmt.Errorf("find Claude Code: %w", err),
			"install it with `"+Install+"`, or set claude.command to its path")
	}
	return path, nil
}
