package pipeline

import (
	"fmt"

	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// edit has Claude add to the work so far.
func (t *turn) edit(p *performed, sofar workSoFar) error {
	made, err := t.addToWork(p.step, p.step.Name, p.step.Text, sofar)
	if err == nil {
		p.made(made, sofar)
	}
	if made.Lead != nil || made.SHA == "" { // otherwise it is the pull request's own description
		p.result.Summary = work.Shorten(made.Reply.Summary, 1500)
	}
	return err
}

// mend hands a step's failure to Claude. The step, and any that judged the files before, then run again.
func (t *turn) mend(step workflow.Step) (work.Outcome, error) {
	sofar, err := t.readWork([]workflow.Step{step})
	if err != nil {
		return work.Outcome{}, err
	}
	if sofar.Lost {
		t.course.ForgetChanges()
		return t.goOn("")
	}
	failed := t.course.Results[step.Name]
	step.Timeout = 0 // that is the command's
	turn := fmt.Sprintf("%s/%d", step.Name, failed.Turns)
	made, err := t.addToWork(step, turn, "", sofar)
	if err != nil {
		return work.Outcome{}, err
	}
	t.course.Reopen(step)
	t.course.Outdate(made.Work)
	if made.Tree != sofar.Tree || sofar.Turn == turn {
		return t.goOn(fmt.Sprintf("%s has mended the work for the step %s: %s", made.Agent.Title(), step.Name, made.Reply.Summary))
	}
	unchanged := " " + made.Agent.Title() + " changed nothing for it: " + made.Reply.Summary
	if step.Kind == workflow.Approve {
		failed = t.course.Results[step.Name]
		failed.Failure += unchanged
		t.course.Results[step.Name] = failed
		return t.goOn("")
	}
	// Without a change the step would only fail again.
	step.Retry, step.OnFailure, failed.Failure = 0, workflow.Stop, failed.Failure+unchanged
	return t.settle(performed{step: step, result: failed})
}

// addToWork is the change loop for one task. A commit that needs a person's approval gets that when it is published.
func (t *turn) addToWork(step workflow.Step, turn, task string, sofar workSoFar) (made change.Made[implementReply], err error) {
	job, err := t.editingJob(step, turn, task)
	if err != nil {
		return made, err
	}
	if made, err = change.Make[implementReply](t.r, t.Editor, job); err != nil {
		return made, err
	}
	if made.SHA == "" && (sofar.SHA != "" || made.Reply.Outcome == requirementsGap) {
		err = work.NewStop(work.NeedsHuman, work.Afresh, "step_declined",
			fmt.Sprintf("%s could not do the step %s: %s", made.Agent.Title(), step.Name, made.Reply.Summary),
			"Run `factory retry {id} --note TEXT` and say what it should do.")
	}
	return made, err
}

// editingJob is the job of a step that adds to the work. Without a task, it mends what the step found.
func (t *turn) editingJob(step workflow.Step, turn, task string) (change.Job, error) {
	job, order, err := t.job(step)
	job.Turn, job.Adds, job.Unpublished = turn, true, true
	job.Prompt = func(space *workspace.Space, round prompt.Round) (string, error) {
		return prompt.Edit{Implement: order.input(t.r, space, round), Name: step.Name, Task: prompt.Text(task)}.Render()
	}
	return job, err
}

// made ends a step that may have changed the work.
func (p *performed) made(made change.Made[implementReply], sofar workSoFar) {
	p.result.State, p.result.Work = workflow.Done, made.Work
	p.result.Changed = made.SHA != "" && (made.Tree != sofar.Tree || sofar.Turn == p.step.Name || p.step.Kind == workflow.Implement)
}
