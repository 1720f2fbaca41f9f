package change

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// commandResult is a command's run, and the work as it left it.
type commandResult[R Reply] struct {
	workspace.Ran
	Work progress[R] `json:"work"`
}

// Command runs a command on the item's kept work. What it changes joins the commit, which is
// inspected and checked like any other. The command counts as failed if that commit is refused or fails.
func Command[R Reply](r *flow.Run, e *Editor, job Job, command string, timeout time.Duration) (workspace.Ran, Made[R], error) {
	l, kept, err := resumeLoop[R](r, e, job)
	if err != nil {
		return workspace.Ran{}, Made[R]{}, err
	}
	run := func(ctx context.Context) (commandResult[R], error) {
		return l.command(ctx, kept.progress, command, timeout)
	}
	keep := func(ctx context.Context, tx *db.Tx, c commandResult[R]) error { return l.keep(ctx, tx, c.Work) }
	done, err := flow.StepAndSave(r, "run", run, keep, flow.Unhurried)
	now := done.Work
	if err != nil || done.Failure != "" || now.SHA == "" {
		return done.Ran, Made[R]{}, err
	}
	if !now.Passed {
		if now, err = l.check(0, now); err != nil {
			return done.Ran, Made[R]{}, err
		}
	}
	var made Made[R]
	switch {
	case now.Passed:
		made, err = l.conclude(now, false)
	case now.Verdict.Result == work.CheckFailed:
		done.Failure = "The command succeeded, but the checks do not pass with what it changed. " + work.Shorten(now.trouble(), 1500)
	default: // a doubt goes to the agent once, as for any commit
		made, err = l.rounds(now)
	}
	return done.Ran, made, err
}

func (l *loop[R]) command(ctx context.Context, kept progress[R], command string, timeout time.Duration) (done commandResult[R], err error) {
	plan := l.job.Plan
	plan.Suffix = "run"
	space, err := l.Spaces.Enter(ctx, plan)
	if err != nil {
		return done, err
	}
	defer space.Leave()
	defer func() { err = errors.Join(err, space.Discard()) }()
	if done.Ran, err = space.RunStep(ctx, cmp.Or(kept.SHA, l.job.parent()), command, timeout); err != nil || done.Failure != "" {
		return done, l.waitIfUnreachable(err)
	}
	now, err := l.commit(ctx, space, l.nextProgress(kept, kept.Reply))
	switch {
	case err != nil:
	case now.Faulty:
		done.Failure = now.Feedback
	case now.SHA == "" && kept.SHA != "":
		done.Failure = "The command undoes the whole change."
	case now.Tree == kept.Tree:
		done.Work = kept
	default:
		done.Work = now
	}
	return done, err
}
