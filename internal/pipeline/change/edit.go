package change

import (
	"cmp"
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// edit is a step: one run of the agent, then the daemon's commit and inspection.
// Its result has no SHA if there is nothing to go on with.
func (l *loop[R]) edit(round int, last progress[R]) (progress[R], error) {
	step := l.job.step("edit-%d", round)
	task := fmt.Sprintf("%s/%d/%s", l.job.Stage, l.r.ID, step)
	var made progress[R]
	placed := false
	defer func() {
		if placed {
			l.closeEdits(made)
		}
	}()
	return flow.StepAndSave(l.r, step, func(ctx context.Context) (progress[R], error) {
		baseline, err := l.baseline(ctx)
		if err != nil {
			return progress[R]{}, err
		}
		space, err := l.Spaces.Enter(ctx, l.job.Plan)
		if err != nil {
			return progress[R]{}, err
		}
		defer space.Leave()

		start, err := l.startingPoint(ctx, space, task, last)
		if err != nil {
			return progress[R]{}, err
		}
		told := l.round(start, baseline, last)
		text, err := l.job.Prompt(space, told)
		if err != nil {
			return progress[R]{}, err
		}
		var followUp string
		// A new run has read afresh what people said, and a retry may bring a note.
		if round > 1 && last.Retries == l.job.Item.Retries {
			if followUp, err = (prompt.FollowUp{Round: told}).Render(); err != nil {
				return progress[R]{}, err
			}
		}
		tuning := l.Agent.Tuning(l.r, l.job.Stage, l.job.Source.Settings, l.job.Step)
		reply, err := agent.Ask[R](ctx, l.r, l.Agent, agent.Task{
			Item: l.job.Item, Stage: l.job.Stage, Name: task, Priority: l.job.Priority,
			Tuning: tuning, Access: harness.Editing, Prompt: text, Steered: l.job.Steered,
			Continues: last.Task, FollowUp: followUp,
			Prepare: func(ctx context.Context) (place agent.Place, err error) {
				place, err = l.place(ctx, space, task, start)
				placed = placed || err == nil
				return place, l.waitIfUnreachable(err)
			},
		})
		now := l.nextProgress(last, reply)
		now.Task, now.Agent = task, tuning.Agent
		if err != nil {
			if placed {
				now.Feedback, now.Verdict, now.Ignored, now.Doubts = last.Feedback, last.Verdict, last.Ignored, last.Doubts
				made = l.keepUnfinished(ctx, space, now)
			}
			return now, err
		}
		ctx = context.WithoutCancel(ctx) // a reply that is paid for is stored even while the daemon stops
		if now.Steered, err = l.Agent.Heard(ctx, l.job.Item.ID, task); err != nil {
			return now, err
		}
		// After earlier work, "no change" only means no further change.
		if outcome := reply.Basics().Outcome; outcome != Done && (outcome != NoChange || start == l.job.parent()) {
			return now, nil
		}
		made, err = l.commit(ctx, space, now)
		return made, err
	}, l.keep, flow.Unhurried)
}

// startingPoint is the newest work that this instance can get at.
func (l *loop[R]) startingPoint(ctx context.Context, space *workspace.Space, task string, last progress[R]) (string, error) {
	kept, err := loadKept[R](ctx, l.DB, l.job)
	if err != nil {
		return "", err
	}
	// A faulty commit exists only in the mirror of the instance that made it.
	if last.Faulty && kept.Task != task {
		if has, err := space.Mirror().Has(ctx, last.SHA); err == nil && has {
			return last.SHA, nil
		}
	}
	return cmp.Or(kept.SHA, l.job.parent()), nil
}

func (l *loop[R]) round(start string, baseline work.Verdict, last progress[R]) prompt.Round {
	round := prompt.Round{
		Base: l.job.parent(), Started: start != l.job.parent(), Feedback: prompt.Text(last.Feedback),
		Shell: l.Spaces.Sandbox.CanRunCommands(), Summary: prompt.Text(last.basics().Summary), Adding: l.job.Adds && last.Lead != nil,
	}
	round.SetBaseline(baseline)
	if last.Verdict != nil && !last.Passed {
		round.SetVerdict(*last.Verdict, last.Doubts, last.Ignored)
	}
	return round
}

func (l *loop[R]) place(ctx context.Context, space *workspace.Space, task, start string) (agent.Place, error) {
	// The commit needs these, and a fault of GitHub must not come between it and a reply that is paid for.
	it := l.job.Item
	if _, err := l.Spaces.Hub.Of(it.Repo).Self(ctx); err != nil {
		return agent.Place{}, err
	}
	if err := l.Spaces.Ensure(ctx, it, l.job.Source.DefaultSHA); err != nil {
		return agent.Place{}, err
	}
	intact, err := space.Reopen(ctx, task)
	if err == nil && !intact {
		if err = l.layOut(ctx, space, start); err == nil {
			err = space.Dedicate(task)
		}
	}
	if err != nil {
		return agent.Place{}, err
	}
	if err := l.r.Tx(ctx, func(tx *db.Tx) error { return tx.OpenEdits(ctx, it.ID, l.r.JobID) }); err != nil {
		return agent.Place{}, err
	}
	l.Spaces.Background.Go(it.ID, func(ctx context.Context) error { return l.Verifier.MakeReady(ctx, l.job.Plan) })
	place, err := space.Place(ctx)
	place.Intact = intact
	return place, err
}

// layOut shows the starting point, with conflict markers if a merge has yet to be concluded.
func (l *loop[R]) layOut(ctx context.Context, space *workspace.Space, start string) error {
	want := workspace.Want{SHA: start, Reuse: true}
	if start == l.job.parent() {
		want.Merge = l.job.Merge
	}
	// A setup that fails on this code is for the verdict to report: mending it may be the task.
	if _, err := space.Prepare(ctx, want); err != nil || l.job.Merge == "" {
		return err
	}
	return l.Spaces.Ensure(ctx, l.job.Item, l.job.Merge)
}
