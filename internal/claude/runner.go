// Package claude is the harness's driver for Claude Code. It runs one `claude -p` process
// in the sandbox, reports what it does and spends while it runs, and classifies how it
// ended. It knows nothing of work items, budgets or retries.
package claude

import (
	"cmp"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Options are what every run of a Runner has in common.
type Options struct {
	// Command is a path, or a name to look up on PATH. The default is "claude".
	Command  string
	Provider *provider.Provider
	// Gateway leads to remote MCP servers.
	Gateway *gateway.Gateway
	// Masker, if set, masks the text of events and results. That happens before
	// text is shortened, because half a secret can no longer be recognised.
	Masker *secret.Masker
}

// Runner is the harness.Driver for Claude Code.
type Runner struct {
	box   *sandbox.Sandbox
	opts  Options
	grace time.Duration
}

// NewRunner checks that Claude Code is installed.
func NewRunner(box *sandbox.Sandbox, opts Options) (*Runner, error) {
	opts.Command = cmp.Or(opts.Command, "claude")
	if _, err := Find(opts.Command); err != nil {
		return nil, err
	}
	if opts.Masker == nil {
		opts.Masker = new(secret.Masker)
	}
	return &Runner{box: box, opts: opts, grace: grace}, nil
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
