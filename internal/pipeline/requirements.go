package pipeline

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// requirements drafts what is to be built, and asks a person about it.
func (t *turn) requirements(step workflow.Step) (work.Outcome, error) {
	s, r, it := t.Stages, t.r, t.it
	from, err := t.inputs()
	if err != nil {
		return work.Outcome{}, err
	}
	if t.course.Builds() {
		if err := s.lookAhead(r, it, from); err != nil {
			return work.Outcome{}, err
		}
	}
	draft, err := flow.StepAndSave(r, "draft", s.draft(r, it, from, step), saveDraft(it), flow.Unhurried)
	if err != nil {
		return work.Outcome{}, err
	}
	var baseline *work.Verdict
	if r.Config.Approval.OnGitHub {
		if baseline, err = s.awaitBaseline(r, it); err != nil {
			return work.Outcome{}, err
		}
	}
	if err := s.restartIfReplyOutdated(r, it, draftTask(it)); err != nil {
		return work.Outcome{}, err
	}
	if r.Config.Approval.OnGitHub {
		drafter, err := s.DB.Author(r.Context(), it.ID, draftTask(it))
		if err != nil {
			return work.Outcome{}, err
		}
		if _, err := s.Poster.Comment(r, it, post.DraftKind(it.Attempt), post.Draft(draft, drafter, baseline)); err != nil {
			return work.Outcome{}, err
		}
	}
	request, err := draft.Request(it.Attempt)
	return work.Ask(request, fmt.Sprintf("Draft %d: %s", it.Attempt, draft.Summary)), err
}

func (s *Stages) beginDrafting(it work.Item) func(context.Context, *db.Tx) (work.Status, error) {
	return func(ctx context.Context, tx *db.Tx) (work.Status, error) {
		it, err := s.Items.Move(ctx, tx, it, work.Outcome{To: work.Drafting})
		return it.Status, err
	}
}

func draftTask(it work.Item) string { return fmt.Sprintf("draft-%d", it.Attempt) }

func (s *Stages) draft(r *flow.Run, it work.Item, from inputs, step workflow.Step) func(context.Context) (work.Draft, error) {
	return func(ctx context.Context) (draft work.Draft, err error) {
		plan := from.plan(it)
		plan.Suffix = "draft" // the item's own workspace is being prepared meanwhile
		space, err := s.Spaces.Enter(ctx, plan)
		if err != nil {
			return draft, err
		}
		defer space.Leave()
		input := prompt.Requirements{Project: from.Source.Project(r.Config), Brief: space.Briefed(from.Brief)}
		if err := s.addLastDraft(ctx, it, &input); err != nil {
			return draft, err
		}
		access, prepare := harness.ReadOnly, space.ReadingPlace(from.Source.BaseSHA)
		input.Shell = s.Spaces.ReadingShell()
		if input.Shell {
			access, prepare = harness.Scratch, space.PlaceWithoutWaiting
		}
		text, err := input.Render()
		if err != nil {
			return draft, err
		}
		reply, err := agent.Ask[draftReply](ctx, r, s.Agent, agent.Task{
			Item: it, Stage: "requirements", Name: draftTask(it), Priority: requirementsPriority,
			Tuning: s.Agent.Tuning(r, "requirements", from.Source.Settings, step),
			Access: access, Prompt: text, Steered: from.Steered, Prepare: prepare,
		})
		if err == nil {
			_ = space.Discard() // a draft may wait for days; what stays goes when the item ends
		}
		return work.Draft(reply), err
	}
}

// addLastDraft adds the previous draft to the prompt. It also looks in earlier cycles, since a redraft starts a new one.
func (s *Stages) addLastDraft(ctx context.Context, it work.Item, input *prompt.Requirements) error {
	row, err := s.DB.LastDraft(ctx, it.ID, it.Attempt)
	if db.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	var last work.Draft
	if err := json.Unmarshal(row.Draft, &last); err != nil {
		return fmt.Errorf("decode the last draft: %w", err)
	}
	input.LastDraft, input.SentBack = prompt.Text(last.Text()), prompt.Text(row.SentBack)
	for _, diagram := range last.Diagrams {
		input.Diagrams = append(input.Diagrams, prompt.Text(diagram.Name+"\n\n"+diagram.DrawioXML))
	}
	return nil
}

func saveDraft(it work.Item) func(context.Context, *db.Tx, work.Draft) error {
	return func(ctx context.Context, tx *db.Tx, draft work.Draft) error {
		encoded, err := json.Marshal(draft)
		if err != nil {
			return err
		}
		return tx.SaveDraft(ctx, it.ID, it.Attempt, encoded)
	}
}
