package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// run runs a step's command on the work so far, in a tree that no agent has touched.
func (t *turn) run(p *performed, sofar workSoFar) error {
	if box := t.Spaces.Sandbox; !box.CanRunCommands() {
		return work.NewStop(work.NeedsHuman, work.Afresh, "no_sandbox", "The step "+p.step.Name+" cannot run its command. "+box.Describe(),
			"Run `factory doctor`, mend the sandbox, then run `factory retry {id}`.")
	}
	if p.step.Trial {
		return t.try(p, sofar)
	}
	mending := p.step
	mending.Timeout = 0 // that is the command's
	job, err := t.editingJob(mending, p.step.Name, "")
	if err != nil {
		return err
	}
	ran, made, err := change.Command[implementReply](t.r, t.Editor, job, p.step.Text, p.step.Timeout)
	p.result.Output, p.result.Failure = ran.Output, ran.Failure
	if err == nil && ran.Failure == "" {
		p.made(made, sofar)
	}
	return err
}

// try throws away what the command changes.
func (t *turn) try(p *performed, sofar workSoFar) error {
	from, err := t.start()
	if err != nil {
		return err
	}
	plan := sofar.plan(from, t.it, p.step)
	plan.Record = t.recordCommand
	ran, err := flow.Step(t.r, "try-"+p.step.Name, func(ctx context.Context) (workspace.Ran, error) {
		space, err := t.Spaces.Enter(ctx, plan)
		if err != nil {
			return workspace.Ran{}, err
		}
		defer space.Leave()
		ran, err := space.RunStep(ctx, cmp.Or(sofar.SHA, plan.Base), p.step.Text, p.step.Timeout)
		return ran, errors.Join(err, space.Discard())
	}, flow.Unhurried)
	p.result.State, p.result.Output, p.result.Failure = workflow.Done, ran.Output, ran.Failure
	return err
}

func (t *turn) recordCommand(ctx context.Context, outcome workspace.Outcome) error {
	return t.r.Tx(ctx, func(tx *db.Tx) error { return outcome.Save(ctx, tx.Queries, t.it.ID) })
}
