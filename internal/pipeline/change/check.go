package change

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/workspace"
	"github.com/atelier-works/factory/internal/work"
)

// check runs the repository's checks on a commit, and stores the verdict with it.
func (l *loop[R]) check(round int, p progress[R]) (progress[R], error) {
	p, err := flow.Step(l.r, l.job.step("check-%d", round), func(ctx context.Context) (progress[R], error) {
		return l.runChecks(ctx, p)
	}, flow.Unhurried)
	if err != nil {
		return p, err
	}
	var failures []string
	for i, check := range p.Checks {
		if check.Passed {
			continue
		}
		alreadyRed, err := l.failsOnBase(i, check.Command)
		if err != nil {
			return p, err
		}
		if !alreadyRed {
			failures = append(failures, fmt.Sprintf("The check `%s` failed:\n%s", check.Command, check.Output))
		}
		p.Checks[i].Output = ""
	}
	p.Passed, p.Feedback = len(failures) == 0, strings.Join(failures, "\n\n")
	return flow.Commit(l.r, l.job.step("verdict-%d", round), func(ctx context.Context, tx *db.Tx) (progress[R], error) {
		encoded, err := json.Marshal(p)
		if err != nil {
			return p, err
		}
		return p, tx.SaveCommitProgress(ctx, l.job.Item.ID, encoded)
	})
}

func (l *loop[R]) runChecks(ctx context.Context, p progress[R]) (progress[R], error) {
	commands := l.job.Source.Settings.Checks
	if len(commands) == 0 {
		return p, nil
	}
	if !l.Spaces.Sandbox.CanRunCommands() {
		p.Unchecked = l.Spaces.Sandbox.Describe()
		return p, nil
	}
	var err error
	p.Checks, err = l.runAt(ctx, l.job.Plan, p.SHA, workspace.Check, commands)
	return p, err
}

// failsOnBase runs a check on the baseline, once for each run of the loop.
func (l *loop[R]) failsOnBase(index int, command string) (bool, error) {
	if red, known := l.redOnBase[command]; known {
		return red, nil
	}
	red, err := flow.Step(l.r, l.job.step("base-check-%d", index+1), func(ctx context.Context) (bool, error) {
		// A workspace of its own, or the agent could break the base through ignored files.
		plan := l.job.Plan
		plan.Suffix = "base"
		checks, err := l.runAt(ctx, plan, cmp.Or(l.job.Baseline, l.job.parent()), workspace.BaseCheck, []string{command})
		return err == nil && !checks[0].Passed, err
	}, flow.Unhurried)
	l.redOnBase[command] = red
	return red, err
}

func (l *loop[R]) runAt(ctx context.Context, plan workspace.Plan, sha string, purpose workspace.Purpose, commands []string) (checks []work.Check, err error) {
	space, err := l.Spaces.Enter(ctx, plan)
	if err != nil {
		return nil, err
	}
	defer space.Leave()
	if purpose == workspace.BaseCheck {
		defer func() { err = errors.Join(err, space.Discard()) }()
	}
	if err := space.Prepare(ctx, l.r, sha); err != nil {
		return nil, err
	}
	for _, command := range commands {
		check, err := space.Run(ctx, l.r, purpose, command)
		if err != nil {
			return nil, err
		}
		checks = append(checks, check)
	}
	return checks, nil
}
