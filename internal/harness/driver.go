package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/atelier-works/factory/internal/dirs"
)

// Driver runs one kind of coding agent. It is safe for concurrent use.
type Driver interface {
	// Run runs the agent until it ends, a limit is reached or ctx ends, and leaves no process behind.
	// Every ending is a Result; an error means that the agent could not be started, so that nothing was spent.
	Run(ctx context.Context, q Request) (Result, error)
	// CheckInstalled refuses an installation of the agent with which no run could start.
	CheckInstalled(ctx context.Context) error
}

// Run finds the command of an agent, readies a process for it and has drive carry out the run. It is most of Driver.Run.
func (h Host) Run(ctx context.Context, cli CLI, command string, q Request, drive func(*Process, Request) (Result, error)) (_ Result, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("start %s: %w", cli.Name, err)
		}
	}()
	program, err := cli.Find(command)
	if err != nil {
		return Result{}, err
	}
	process, err := h.prepare(ctx, q, program, cli.Conversations)
	if err != nil {
		return Result{}, err
	}
	defer process.close()
	return drive(process, q)
}

// clearConfigDir leaves only the directory of the conversations in dir. The commands of an
// earlier run could write there, and the agent would take what they left for its own settings.
func clearConfigDir(dir, conversations string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == conversations && entry.IsDir() {
			continue
		}
		if err := dirs.Remove(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
