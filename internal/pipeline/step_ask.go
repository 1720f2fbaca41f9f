package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

type document struct {
	Summary  string `json:"summary" jsonschema:"One or two plain sentences with the conclusion."`
	Markdown string `json:"markdown" jsonschema:"The whole document."`
}

// maxDocument leaves room for a signature in a comment on GitHub.
const maxDocument = 60000

// ask has the agent read the work so far and write a document.
func (t *turn) ask(p *performed, soFar workSoFar) error {
	from, err := t.inputs()
	if err != nil {
		return err
	}
	task := fmt.Sprintf("step-%s-%d", p.step.Name, t.course.Results[p.step.Name].Turns+1)
	written, err := flow.Step(t.r, "write-"+p.step.Name, t.write(p.step, task, from, soFar), flow.Unhurried)
	if err == nil && (p.step.Approve || p.step.Post) {
		err = t.restartIfReplyOutdated(t.r, t.it, task)
	}
	if err != nil {
		return err
	}
	p.result.State, p.result.Summary, p.result.Document = workflow.Done, work.Shorten(written.Summary, 1500), work.Shorten(written.Markdown, maxDocument)
	if p.step.Approve || p.step.Post {
		p.result.State = workflow.Written
	}
	return nil
}

func (t *turn) write(step workflow.Step, task string, from inputs, soFar workSoFar) func(context.Context) (document, error) {
	return func(ctx context.Context) (written document, err error) {
		diff, err := t.patch(ctx, soFar.Kept, 70000)
		if err != nil {
			return written, err
		}
		plan := t.scratchPlan(from, step, soFar)
		space, err := t.Spaces.Enter(ctx, plan)
		if err != nil {
			return written, err
		}
		defer space.Leave()
		input := prompt.Ask{
			Project: from.Source.Project(t.r.Config), Brief: space.Briefed(from.Brief), Name: step.Name, Task: prompt.Text(step.Text),
			Shell: t.Spaces.ReadingShell(), Diff: prompt.Text(diff), Approve: step.Approve, Post: step.Post,
		}
		access, prepare := harness.ReadOnly, space.ReadingPlace(cmp.Or(soFar.SHA, plan.Base))
		if input.Shell {
			access, prepare = harness.Scratch, space.PlaceWithoutWaiting
			if soFar.SHA != "" {
				prepare = space.PlaceAfterSetup(soFar.SHA)
			}
		}
		text, err := input.Render()
		if err != nil {
			return written, err
		}
		written, err = agent.Ask[document](ctx, t.r, t.Agent, agent.Task{
			Item: t.it, Stage: "ask", Name: task, Priority: implementPriority,
			Tuning: t.Agent.Tuning(t.r, "ask", from.Source.Settings, step),
			Access: access, Prompt: text, Steered: from.Steered, Prepare: prepare,
		})
		if err == nil {
			_ = space.Discard() // what stays goes when the item ends
		}
		return written, err
	}
}
