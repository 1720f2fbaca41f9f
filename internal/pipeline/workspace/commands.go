package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// Purpose is why a command is run.
type Purpose string

// The purposes.
const (
	Setup     Purpose = "setup"
	Check     Purpose = "check"
	BaseCheck Purpose = "base"
)

// SetupFailed is the code of the stop for a failed setup command.
const SetupFailed = "setup_failed"

// Prepare is Show for a tree in which commands will run: it is set up first.
func (s *Space) Prepare(ctx context.Context, r *flow.Run, sha string) error {
	commands := s.plan.Source.Settings.Setup
	if len(commands) == 0 || !s.spaces.Sandbox.CanRunCommands() {
		return s.Show(ctx, sha)
	}
	wanted := fmt.Sprintf("%s %q", s.plan.Base, commands)
	if s.noted(setupFile) == wanted {
		if err := s.Show(ctx, sha); err != nil || s.Tree.IsSetUp() {
			return err
		}
	}
	// Setup may hold secrets, so it runs on nothing that an agent could have written.
	err := errors.Join(s.spaces.Git.RemoveTree(s.name), sandbox.RemoveAll(filepath.Join(s.dir, setupFile)),
		sandbox.RemoveAll(filepath.Join(s.dir, homeDir)), sandbox.RemoveAll(filepath.Join(s.dir, ownCacheDir)))
	if err != nil {
		return err
	}
	if err := s.Show(ctx, s.plan.Base); err != nil {
		return err
	}
	for _, command := range commands {
		result, err := s.Run(ctx, r, Setup, command)
		if err != nil {
			return err
		}
		if !result.Passed {
			return work.Fail(work.NeedsHuman, SetupFailed,
				fmt.Sprintf("The setup command `%s` failed, so Claude was not started:\n%s", command, Tail(result.Output, 15)),
				"`factory show {id}` has its output. Mend `setup`, then run `factory retry {id}`.")
		}
	}
	if err := errors.Join(s.Tree.MarkSetUp(ctx), s.note(setupFile, wanted)); err != nil || sha == s.plan.Base {
		return err
	}
	return s.Show(ctx, sha)
}

// Execute runs one of the repository's commands in the tree. The output ends with why it failed, if it did.
func (s *Space) Execute(ctx context.Context, purpose Purpose, command string, timeout config.Duration) (result sandbox.ShellResult, passed bool, err error) {
	spec, err := s.spec()
	if err != nil {
		return result, false, err
	}
	if purpose == Setup && !s.plan.Foreign {
		for _, name := range s.plan.Source.Settings.SetupSecrets {
			spec.Env = append(spec.Env, name+"="+s.spaces.Secret(name).Reveal())
		}
	}
	limited, cancel := context.WithTimeout(ctx, timeout.Std())
	defer cancel()
	result, err = s.spaces.Sandbox.Shell(limited, spec, command)
	timedOut := errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	if err != nil && !timedOut {
		return result, false, err
	}

	result.Output = strings.TrimRight(result.Output, "\n")
	switch {
	case timedOut:
		result.Output += fmt.Sprintf("\n[stopped after %s, which is implement.check_timeout]", timeout)
	case result.ExitCode != 0:
		result.Output += fmt.Sprintf("\n[exit status %d]", result.ExitCode)
	}
	if len(result.RefusedHosts) > 0 {
		result.Output += fmt.Sprintf("\n[the sandbox refused %s; sandbox.allow_hosts lets a host through]", strings.Join(result.RefusedHosts, ", "))
	}
	return result, result.ExitCode == 0 && !timedOut, nil
}

// Run is Execute for an item: it records how the command ended.
func (s *Space) Run(ctx context.Context, r *flow.Run, purpose Purpose, command string) (work.Check, error) {
	began := time.Now()
	result, passed, err := s.Execute(ctx, purpose, command, r.Config.Implement.CheckTimeout)
	if err != nil {
		return work.Check{}, err
	}
	check, output := work.Check{Command: command, Passed: passed}, s.spaces.DB.Storable(result.Output)
	if !passed {
		check.Output = output
		// Failing for want of room says nothing about the change.
		if err := s.spaces.CheckDisk(); err != nil {
			return check, err
		}
	}
	return check, r.Tx(ctx, func(tx *db.Tx) error {
		return tx.SaveCheckResult(ctx, db.SaveCheckResultParams{
			ItemID: s.plan.Item.ID, Purpose: string(purpose), SHA: s.Tree.Head(), Command: command, Passed: passed,
			Output: output, RefusedHosts: result.RefusedHosts, Seconds: time.Since(began).Seconds(),
		})
	})
}

// Tail returns the last lines of a command's output, shortened.
func Tail(text string, lines int) string {
	all := strings.Split(strings.TrimSpace(text), "\n")
	all = all[max(0, len(all)-lines):]
	for i, line := range all {
		all[i] = work.Shorten(line, 200)
	}
	return strings.Join(all, "\n")
}
