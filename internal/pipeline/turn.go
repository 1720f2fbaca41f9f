package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// turn is one flow run of an issue: the next piece of its workflow. Each begins by
// reading what people have said, so no step works from a brief that is days old.
type turn struct {
	*Stages
	r      *flow.Run
	it     work.Item
	course workflow.Course
	// inputs are read when a step first needs them. A sleep and a decision do not.
	inputs func() (inputs, error)
}

// advance is the stage of an issue, in every status in which factory works on it.
func (s *Stages) advance(r *flow.Run, it work.Item) (work.Outcome, error) {
	if it.Status == work.Picked {
		// After a wait a new run begins, since this one has the config of its first day.
		if waited, err := s.awaitBlockers(r, it); err != nil || waited {
			return work.Outcome{To: work.Picked, Message: "Nothing blocks it any longer."}, err
		}
	}
	t, err := s.beginTurn(r, it)
	if err != nil {
		return work.Outcome{}, err
	}
	next := t.course.Next()
	if next.Action == workflow.Finish {
		return t.finish(), nil
	}
	switch status := item.StatusFor(t.course.Plan, next.At); {
	case status == work.Implementing && it.Status != status:
		return t.beginBuilding()
	case it.Status == work.Picked:
		if _, err := flow.Commit(r, "begin", s.beginDrafting(it)); err != nil {
			return work.Outcome{}, err
		}
	}
	switch step := next.Steps[0]; next.Action {
	case workflow.Repair:
		return t.mend(step)
	case workflow.HandOver:
		return t.handOver(step)
	}
	return t.performAll(next.Steps, t.course.Steps[next.At].Concurrency)
}

// beginTurn is the steps that read the item's course. The first run settles which steps it has.
func (s *Stages) beginTurn(r *flow.Run, it work.Item) (t *turn, err error) {
	t = &turn{Stages: s, r: r, it: it, inputs: sync.OnceValues(func() (inputs, error) { return s.readInputs(r, it) })}
	t.course, err = flow.Step(r, "course", func(ctx context.Context) (workflow.Course, error) {
		course, err := s.DB.GetCourse(ctx, it.ID)
		if db.Missing(err) {
			return course, nil
		}
		return course, err
	})
	if err == nil && t.course.Steps == nil {
		err = t.resolve()
	}
	if err == nil && it.Status == work.Implementing {
		t.course.PassRequirements()
		t.course.MendFirst(it.Note != "")
	}
	return t, err
}

// resolve is the step that stores the steps of the item's workflow, so that a later change of the config does not alter them.
func (t *turn) resolve() error {
	from, err := t.inputs()
	if err != nil {
		return err
	}
	t.course, err = flow.Commit(t.r, "plan", func(ctx context.Context, tx *db.Tx) (course workflow.Course, err error) {
		if course.Plan, err = t.r.Config.Plan(from.Source.Settings, cmp.Or(t.it.Workflow, workflow.Default)); err != nil {
			return course, work.NewStop(work.NeedsHuman, work.Afresh, "workflow_refused", work.Sentence(err.Error()),
				"Correct the workflow and run `factory retry {id}`, or give the issue another workflow's label.")
		}
		if t.it.Status == work.Implementing { // it was submitted as finished requirements
			course.PassRequirements()
		}
		return course, item.SaveCourse(ctx, tx, t.it, course)
	})
	return err
}

// beginBuilding moves the item to implementing, in a workflow that has no requirements to approve first.
func (t *turn) beginBuilding() (work.Outcome, error) {
	if !t.r.Config.Implement.Enabled {
		return work.Outcome{}, work.NewStop(work.NeedsHuman, work.Afresh, "implement_off",
			fmt.Sprintf("The workflow %s changes code, and `implement.enabled` is off.", t.course.Name), "Turn it on, then run `factory retry {id}`.")
	}
	return work.Outcome{To: work.Implementing}, nil
}

func (t *turn) finish() work.Outcome {
	message, next := fmt.Sprintf("The workflow %s has run all its steps.", t.course.Name), "`factory show {id}` shows what they came to."
	for _, step := range t.course.All() {
		switch result := t.course.Results[step.Name]; {
		case result.State == workflow.Failed:
			message += fmt.Sprintf(" The step %s did not succeed.", step.Name)
		case step.Kind == workflow.Publish && result.State == workflow.Skipped:
			message += " " + result.Summary
		case step.Post && result.State == workflow.Done:
			next = "Read the reply at " + t.it.URL
		}
	}
	if t.course.HasChanged() {
		message, next = message+" Its change is kept, and was not published.", "`factory diff {id}` shows it."
	}
	return work.Finish("done", message, next)
}

// performed is how a step came out: with a result, or with a move that the item has to make first.
type performed struct {
	step   workflow.Step
	result workflow.Result
	move   work.Outcome
	err    error
}

// performAll runs steps side by side. One that fails or waits does not interrupt the others.
func (t *turn) performAll(steps []workflow.Step, concurrency int) (work.Outcome, error) {
	soFar, err := t.readWork(steps)
	if err != nil {
		return work.Outcome{}, err
	}
	if soFar.Lost {
		t.course.ForgetChanges()
		return t.saveAndGoOn("The base branch was rewritten under the change, so that is made again.")
	}
	all := make([]performed, len(steps))
	var group errgroup.Group
	group.SetLimit(cmp.Or(concurrency, len(steps)))
	for i, step := range steps {
		group.Go(func() error {
			all[i] = t.perform(step, soFar)
			return nil
		})
	}
	_ = group.Wait() // the errors are in all
	return t.settle(all...)
}

// perform has a line for each kind of step.
func (t *turn) perform(step workflow.Step, soFar workSoFar) (p performed) {
	p.step, p.result.Work = step, soFar.Work
	if !soFar.touches(step.WhenChanged) {
		p.result.State, p.result.Summary = workflow.Skipped, "The change touches none of its paths."
		return p
	}
	switch step.Kind {
	case workflow.Requirements:
		p.move, p.err = t.requirements(step)
	case workflow.Implement:
		p.err = t.implement(&p, soFar)
	case workflow.Publish:
		p.err = t.publishKept(&p, soFar)
	case workflow.Ask:
		p.err = t.ask(&p, soFar)
	case workflow.Edit:
		p.err = t.edit(&p, soFar)
	case workflow.Run:
		p.err = t.run(&p, soFar)
	case workflow.Approve:
		p.result.State = workflow.Written
		p.result.Summary = t.course.Results[step.Name].Failure // the next approver has to know of a rejection
	case workflow.Sleep:
		p.result.State, p.err = workflow.Done, t.sleep(step)
	default:
		p.err = fmt.Errorf("this factory does not know the kind of step %s: upgrade it", step.Kind)
	}
	return p
}

func (t *turn) sleep(step workflow.Step) error {
	return flow.Sleep(t.r, "sleep", "the end of its step "+step.Name, step.Sleep)
}
