package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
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
	err := errors.Join(s.spaces.Git.RemoveTree(s.name), RemoveAll(filepath.Join(s.dir, setupFile)),
		RemoveAll(filepath.Join(s.dir, homeDir)), RemoveAll(filepath.Join(s.dir, ownCacheDir)))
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
				fmt.Sprintf("The setup command `%s` failed, so Claude was not started:\n%s", command, tail(result.Output, 15)),
				"`factory show {id}` has its output. Mend `setup`, then run `factory retry {id}`.")
		}
	}
	if err := errors.Join(s.Tree.MarkSetUp(ctx), s.note(setupFile, wanted)); err != nil || sha == s.plan.Base {
		return err
	}
	return s.Show(ctx, sha)
}

// Run runs one of the repository's commands in the tree, and records how it ended.
func (s *Space) Run(ctx context.Context, r *flow.Run, purpose Purpose, command string) (work.Check, error) {
	spec, err := s.spec()
	if err != nil {
		return work.Check{}, err
	}
	if purpose == Setup && !s.plan.Foreign {
		for _, name := range s.plan.Source.Settings.SetupSecrets {
			spec.Env = append(spec.Env, name+"="+s.spaces.Secret(name).Reveal())
		}
	}
	timeout := r.Config.Implement.CheckTimeout
	limited, cancel := context.WithTimeout(ctx, timeout.Std())
	defer cancel()
	began := time.Now()
	result, err := s.spaces.Sandbox.Shell(limited, spec, command)
	timedOut := errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	if err != nil && !timedOut {
		return work.Check{}, err
	}

	check := work.Check{Command: command, Passed: result.ExitCode == 0 && !timedOut}
	output := strings.TrimRight(s.spaces.DB.Storable(result.Output), "\n")
	switch {
	case timedOut:
		output += fmt.Sprintf("\n[stopped after %s, which is implement.check_timeout]", timeout)
	case !check.Passed:
		output += fmt.Sprintf("\n[exit status %d]", result.ExitCode)
	}
	if len(result.RefusedHosts) > 0 {
		output += fmt.Sprintf("\n[the sandbox refused %s; sandbox.allow_hosts lets a host through]", strings.Join(result.RefusedHosts, ", "))
	}
	if !check.Passed {
		check.Output = output
		// Failing for want of room says nothing about the change.
		if err := s.spaces.CheckDisk(); err != nil {
			return check, err
		}
	}
	return check, r.Tx(ctx, func(tx *db.Tx) error {
		return tx.SaveCheckResult(ctx, db.SaveCheckResultParams{
			ItemID: s.plan.Item.ID, Purpose: string(purpose), SHA: s.Tree.Head(), Command: command, Passed: check.Passed,
			Output: output, RefusedHosts: result.RefusedHosts, Seconds: time.Since(began).Seconds(),
		})
	})
}

func tail(text string, lines int) string {
	all := strings.Split(strings.TrimSpace(text), "\n")
	all = all[max(0, len(all)-lines):]
	for i, line := range all {
		all[i] = work.Shorten(line, 200)
	}
	return strings.Join(all, "\n")
}
