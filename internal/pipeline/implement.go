package pipeline

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// implement turns approved requirements into a commit. If publishing comes next, the same run does that.
func (t *turn) implement(p *performed, soFar workSoFar) error {
	job, assigned, err := t.job(p.step)
	if err != nil {
		return err
	}
	if t.course.HasChanged() || p.step.OnFailure == workflow.Continue {
		job.Turn = p.step.Name
	}
	publish, publishes := t.course.PublishesRightAfter(p.step)
	job.Unpublished = !publishes
	made, err := change.Make[implementReply](t.r, t.Editor, job) // edit-1, check-1, edit-2...
	if err != nil {
		return err
	}
	if made.SHA == "" {
		p.move, err = t.nothingToPush(made.Agent, made.Reply)
		return err
	}
	p.recordChange(made, soFar)
	if !publishes {
		return nil
	}
	t.course.Record(p.step, p.result)
	if err := t.save("implemented", false); err != nil {
		return err
	}
	p.step = publish
	p.move, err = t.deliver(job, assigned, made)
	return err
}

// publishKept publishes what earlier steps have made. The agent runs only if a person has since asked for more.
func (t *turn) publishKept(p *performed, soFar workSoFar) error {
	if soFar.SHA == "" {
		p.result.State, p.result.Summary = workflow.Skipped, "Nothing was changed, so there is no pull request."
		return nil
	}
	job, assigned, err := t.job(p.step)
	if err != nil {
		return err
	}
	made, err := change.Make[implementReply](t.r, t.Editor, job)
	if err != nil {
		return err
	}
	if made.SHA != "" {
		t.course.Outdate(made.Work)
		if t.course.Current() != p.step.Name {
			p.move, err = t.saveAndGoOn("The change is not the one that earlier steps have judged, so they run again.")
			return err
		}
	}
	p.move, err = t.deliver(job, assigned, made)
	return err
}

// deliver has a commit approved where it needs that, pushes it and opens its pull request.
func (t *turn) deliver(job change.Job, assigned assignment, made change.Made[implementReply]) (_ work.Outcome, err error) {
	for moves := 1; ; moves++ {
		switch {
		case err != nil:
			return work.Outcome{}, err
		case made.Ask != nil:
			return work.Ask(*made.Ask, made.Ask.Summary), nil
		case made.SHA == "":
			return t.nothingToPush(made.Agent, made.Reply)
		}
		out, refusal := t.publish(t.r, job, t.description(assigned, made), moves <= maxMoves)
		if !errors.Is(refusal, errBaseOutdated) {
			return out, refusal
		}
		if job, err = t.onPresentBase(t.r, job, moves); err == nil {
			made, err = change.Move[implementReply](t.r, t.Editor, job)
		}
	}
}

const requirementsGap = "requirements_gap"

type implementOutcome string

func (implementOutcome) Values() []string {
	return []string{change.Done, change.NoChange, requirementsGap}
}

type implementReply struct {
	Outcome         implementOutcome `json:"outcome"`
	Summary         string           `json:"summary" jsonschema:"The pull request's description, or why there is no change."`
	CommitSubject   string           `json:"commit_subject" jsonschema:"One line in the repository's style. Also the pull request's title."`
	Evidence        []work.Evidence  `json:"evidence" jsonschema:"One entry for each acceptance criterion, in order."`
	CommitBody      string           `json:"commit_body,omitempty" jsonschema:"Why the change is made, in plain text."`
	AmendedCriteria []string         `json:"amended_criteria,omitempty" jsonschema:"All acceptance criteria as they now stand. Only if a maintainer has changed one."`
	KeepsBehaviour  bool             `json:"keeps_behaviour,omitempty" jsonschema:"True only if no test could tell the code before from the code after."`
}

func (r implementReply) Basics() change.Basics {
	return change.Basics{
		Outcome: string(r.Outcome), Summary: r.Summary, KeepsBehaviour: r.KeepsBehaviour,
		CommitSubject: r.CommitSubject, CommitBody: r.CommitBody,
	}
}

// assignment is what was approved, and how the repository likes its pull requests.
type assignment struct {
	prompt.Approved
	Template string   `json:"template"`
	Subjects []string `json:"subjects"`

	from inputs
}

func (s *Stages) readAssignment(it work.Item, from inputs) func(context.Context) (assignment, error) {
	source := from.Source
	return func(ctx context.Context) (a assignment, err error) {
		if err := s.checkRules(ctx, it, source.Settings.Branch(it.Number, it.ID)); err != nil {
			return a, err
		}
		a.Approved = *from.Approved
		if err := s.Spaces.Ensure(ctx, it, source.DefaultSHA); err != nil {
			return a, err
		}
		mirror := s.Spaces.Git.Mirror(it.Repo.ID)
		if a.Subjects, err = mirror.Subjects(ctx, source.DefaultSHA, exampleSubjects); err != nil {
			return a, err
		}
		a.Template, err = pullTemplate(ctx, mirror, source.DefaultSHA)
		return a, err
	}
}

// job is the steps that read the assignment. It returns the change loop's job for implementing that.
func (t *turn) job(step workflow.Step) (change.Job, assignment, error) {
	from, err := t.inputs()
	if err != nil {
		return change.Job{}, assignment{}, err
	}
	a, err := flow.Step(t.r, "order", t.readAssignment(t.it, from))
	a.from = from
	return change.Job{
		Plan: from.plan(t.it), Stage: "implement", Priority: implementPriority, Issue: t.it.Number, Steered: from.Steered,
		Step: step,
		Prompt: func(space *workspace.Space, round prompt.Round) (string, error) {
			return a.input(t.r, space, round).Render()
		},
	}, a, err
}

func (a assignment) input(r *flow.Run, space *workspace.Space, round prompt.Round) prompt.Implement {
	return prompt.Implement{
		Project: a.from.Source.Project(r.Config), Brief: space.Briefed(a.from.Brief), Round: round,
		Template: prompt.Text(a.Template), Subjects: change.SubjectExamples(a.Subjects),
	}
}

// nothingToPush passes the agent's explanation on: to the next draft, or to a person.
func (t *turn) nothingToPush(by work.Agent, reply implementReply) (work.Outcome, error) {
	switch {
	case reply.Outcome != requirementsGap:
		return work.Outcome{}, work.NewStop(work.NeedsHuman, work.Afresh, change.NoChange, by.Title()+" changed nothing: "+reply.Summary,
			"Close the issue if that is right. Otherwise run `factory retry {id} --note TEXT` and say what is missing.")
	case t.course.Index(workflow.Requirements) < 0:
		return work.Outcome{}, work.NewStop(work.NeedsHuman, work.Afresh, requirementsGap, "The issue cannot be implemented as it stands: "+reply.Summary,
			"Answer with `factory retry {id} --note TEXT`, or give the issue the label of a workflow that drafts requirements.")
	}
	why := "The requirements could not be implemented: " + reply.Summary
	return flow.Commit(t.r, "send-back", func(ctx context.Context, tx *db.Tx) (work.Outcome, error) {
		return work.Redraft(t.it, t.r.Config.MaxAttempts, why), tx.SendDraftBack(ctx, t.it.ID, t.it.Attempt, why)
	})
}
