package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// implement turns approved requirements into a pull request.
func (s *Stages) implement(r *flow.Run, it work.Item) (work.Outcome, error) {
	from, err := s.readStart(r, it)
	if err != nil {
		return work.Outcome{}, err
	}
	order, err := flow.Step(r, "order", s.readOrder(it, from))
	if err != nil {
		return work.Outcome{}, err
	}
	job := order.job(r, it, from)
	made, err := change.Make[implementReply](r, s.Editor, job) // edit-1, check-1, edit-2...
	for moves := 1; ; moves++ {
		switch {
		case err != nil:
			return work.Outcome{}, err
		case made.Ask != nil:
			return work.Ask(*made.Ask, made.Ask.Summary), nil
		case made.SHA == "":
			return nothingToPush(r, it, made.Reply)
		}
		out, refusal := s.publish(r, job, order.description(it, from.Brief, made), moves <= maxMoves)
		if !errors.Is(refusal, errBaseOutdated) {
			return out, refusal
		}
		if job, err = s.onPresentBase(r, job, moves); err == nil {
			made, err = change.Move[implementReply](r, s.Editor, job)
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

func (r implementReply) Gist() change.Gist {
	return change.Gist{
		Outcome: string(r.Outcome), Summary: r.Summary, KeepsBehaviour: r.KeepsBehaviour,
		CommitSubject: r.CommitSubject, CommitBody: cmp.Or(r.CommitBody, r.Summary),
	}
}

// order is what was approved, and how the repository likes its pull requests.
type order struct {
	prompt.Approved
	Template string   `json:"template"`
	Subjects []string `json:"subjects"`
}

func (s *Stages) readOrder(it work.Item, from start) func(context.Context) (order, error) {
	source := from.Source
	return func(ctx context.Context) (o order, err error) {
		if err := s.checkRules(ctx, it, source.Settings.Branch(it.Number, it.ID)); err != nil {
			return o, err
		}
		o.Approved = *from.Approved
		if err := s.Spaces.Ensure(ctx, it, source.DefaultSHA); err != nil {
			return o, err
		}
		mirror := s.Spaces.Git.Mirror(it.Repo.ID)
		if o.Subjects, err = mirror.Subjects(ctx, source.DefaultSHA, 12); err != nil {
			return o, err
		}
		o.Template, err = pullTemplate(ctx, mirror, source.DefaultSHA)
		return o, err
	}
}

func (o order) job(r *flow.Run, it work.Item, from start) change.Job {
	return change.Job{
		Plan: from.plan(it), Stage: "implement", Priority: implementPriority, Issue: it.Number, Steered: from.Steered,
		Prompt: func(space *workspace.Space, round prompt.Round) (string, error) {
			return prompt.Implement{
				Project: from.Source.Project(r.Config), Brief: space.Briefed(from.Brief), Round: round,
				Template: prompt.Text(o.Template), Subjects: change.Examples(o.Subjects),
			}.Render()
		},
	}
}

// nothingToPush passes Claude's explanation on: to the next draft, or to a person.
func nothingToPush(r *flow.Run, it work.Item, reply implementReply) (work.Outcome, error) {
	if reply.Outcome != requirementsGap {
		return work.Outcome{}, work.NewStop(work.NeedsHuman, work.Afresh, change.NoChange, "Claude changed nothing: "+reply.Summary,
			"Close the issue if that is right. Otherwise run `factory retry {id} --note TEXT` and say what is missing.")
	}
	why := "The requirements could not be implemented: " + reply.Summary
	return flow.Commit(r, "send-back", func(ctx context.Context, tx *db.Tx) (work.Outcome, error) {
		return work.Redraft(it, r.Config.MaxAttempts, why), tx.SendDraftBack(ctx, it.ID, it.Attempt, why)
	})
}
