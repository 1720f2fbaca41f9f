package pipeline

import (
	"fmt"

	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// edit has the agent add to the work so far.
func (t *turn) edit(p *performed, soFar workSoFar) error {
	made, err := t.addToWork(p.step, p.step.Name, p.step.Text, soFar)
	if err == nil {
		p.recordChange(made, soFar)
	}
	if made.Lead != nil || made.SHA == "" { // otherwise it is the pull request's own description
		p.result.Summary = work.Shorten(made.Reply.Summary, 1500)
	}
	return err
}

// mend hands a step's failure to the agent. The step, and any that judged the files before, then run again.
func (t *turn) mend(step workflow.Step) (work.Outcome, error) {
	soFar, err := t.readWork([]workflow.Step{step})
	if err != nil {
		return work.Outcome{}, err
	}
	if soFar.Lost {
		t.course.ForgetChanges()
		return t.saveAndGoOn("")
	}
	failed := t.course.Results[step.Name]
	step.Timeout = 0 // the step's timeout is for its command, not for the agent
	turn := fmt.Sprintf("%s/%d", step.Name, failed.Turns)
	made, err := t.addToWork(step, turn, "", soFar)
	if err != nil {
		return work.Outcome{}, err
	}
	t.course.Reopen(step)
	t.course.Outdate(made.Work)
	if made.Tree != soFar.Tree || soFar.Turn == turn {
		return t.saveAndGoOn(fmt.Sprintf("%s has mended the work for the step %s: %s", made.Agent.Title(), step.Name, made.Reply.Summary))
	}
	unchanged := " " + made.Agent.Title() + " changed nothing for it: " + made.Reply.Summary
	if step.Kind == workflow.Approve {
		failed = t.course.Results[step.Name]
		failed.Failure += unchanged
		t.course.Results[step.Name] = failed
		return t.saveAndGoOn("")
	}
	// Without a change the step would only fail again.
	step.Retry, step.OnFailure, failed.Failure = 0, workflow.Stop, failed.Failure+unchanged
	return t.settle(performed{step: step, result: failed})
}

// addToWork is the change loop for one task. A commit that needs a person's approval gets that when it is published.
func (t *turn) addToWork(step workflow.Step, turn, task string, soFar workSoFar) (made change.Made[implementReply], err error) {
	job, err := t.editingJob(step, turn, task)
	if err != nil {
		return made, err
	}
	if made, err = change.Make[implementReply](t.r, t.Editor, job); err != nil {
		return made, err
	}
	if made.SHA == "" && (soFar.SHA != "" || made.Reply.Outcome == requirementsGap) {
		err = work.NewStop(work.NeedsHuman, work.Afresh, "step_declined",
			fmt.Sprintf("%s could not do the step %s: %s", made.Agent.Title(), step.Name, made.Reply.Summary),
			"Run `factory retry {id} --note TEXT` and say what it should do.")
	}
	return made, err
}

// editingJob is the job of a step that adds to the work. Without a task, it mends what the step found.
func (t *turn) editingJob(step workflow.Step, turn, task string) (change.Job, error) {
	job, assigned, err := t.job(step)
	job.Turn, job.Adds, job.Unpublished = turn, true, true
	job.Prompt = func(space *workspace.Space, round prompt.Round) (string, error) {
		return prompt.Edit{Implement: assigned.input(t.r, space, round), Name: step.Name, Task: prompt.Text(task)}.Render()
	}
	return job, err
}

// recordChange ends a step that may have changed the work.
func (p *performed) recordChange(made change.Made[implementReply], soFar workSoFar) {
	p.result.State, p.result.Work = workflow.Done, made.Work
	p.result.Changed = made.SHA != "" && (made.Tree != soFar.Tree || soFar.Turn == p.step.Name || p.step.Kind == workflow.Implement)
}
