package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// run runs a step's command on the work so far, in a tree that no agent has touched.
func (t *turn) run(p *performed, soFar workSoFar) error {
	if box := t.Spaces.Sandbox; !box.CanRunCommands() {
		return work.NewStop(work.NeedsHuman, work.Afresh, "no_sandbox", "The step "+p.step.Name+" cannot run its command. "+box.Describe(),
			"Run `factory doctor`, mend the sandbox, then run `factory retry {id}`.")
	}
	if p.step.Trial {
		return t.try(p, soFar)
	}
	mending := p.step
	mending.Timeout = 0 // the step's timeout is for its command, not for the agent
	job, err := t.editingJob(mending, p.step.Name, "")
	if err != nil {
		return err
	}
	ran, made, err := change.Command[implementReply](t.r, t.Editor, job, p.step.Text, p.step.Timeout)
	p.result.Output, p.result.Failure = ran.Output, ran.Failure
	if err == nil && ran.Failure == "" {
		p.recordChange(made, soFar)
	}
	return err
}

// try runs a step's command, and throws away what that changes.
func (t *turn) try(p *performed, soFar workSoFar) error {
	from, err := t.inputs()
	if err != nil {
		return err
	}
	plan := t.scratchPlan(from, p.step, soFar)
	ran, err := flow.Step(t.r, "try-"+p.step.Name, func(ctx context.Context) (workspace.Ran, error) {
		space, err := t.Spaces.Enter(ctx, plan)
		if err != nil {
			return workspace.Ran{}, err
		}
		defer space.Leave()
		ran, err := space.RunStep(ctx, cmp.Or(soFar.SHA, plan.Base), p.step.Text, p.step.Timeout)
		return ran, errors.Join(err, space.Discard())
	}, flow.Unhurried)
	p.result.State, p.result.Output, p.result.Failure = workflow.Done, ran.Output, ran.Failure
	return err
}
