package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// previewTurn is advance for the steps that only read, up to the first that would change code.
// What would wait for a person counts as approved. It returns the text once nothing is left to run.
func (s *Stages) previewTurn(r *flow.Run, it work.Item) (out work.Outcome, text string, err error) {
	t, err := s.beginTurn(r, it)
	if err != nil {
		return out, "", err
	}
	next := t.course.Next()
	if next.Action == workflow.Finish || next.Steps[0].Changes() {
		text, err = t.previewText(r.Context())
		return out, text, err
	}
	p := performed{step: next.Steps[0], result: workflow.Result{State: workflow.Skipped}}
	switch p.step.Kind {
	case workflow.Requirements:
		from, err := t.inputs()
		if err == nil {
			_, err = flow.StepAndSave(r, "draft", s.draft(r, it, from, p.step), saveDraft(it), flow.Unhurried)
		}
		return work.Outcome{To: work.Implementing}, "", err
	case workflow.Ask:
		p.step.Approve, p.step.Post = false, false
		p.err = t.ask(&p, workSoFar{})
	}
	out, err = t.settle(p)
	return out, "", err
}

func (t *turn) previewText(ctx context.Context) (string, error) {
	var blocks, left []string
	steps := t.course.All()
	titled := slices.ContainsFunc(steps, func(step workflow.Step) bool { return !step.Kind.BuiltIn() })
	for _, step := range steps {
		text := t.course.Results[step.Name].Document
		if step.Kind == workflow.Requirements {
			draft, _, err := t.DB.Draft(ctx, t.it.ID, t.it.Attempt)
			if err != nil && !db.Missing(err) {
				return "", err
			}
			text = previewDraft(draft)
		}
		switch {
		case strings.TrimSpace(text) == "":
			left = append(left, step.Name)
		case titled:
			blocks = append(blocks, "# Step "+step.Name, text)
		default:
			blocks = append(blocks, text)
		}
	}
	if len(left) > 0 && (titled || len(blocks) == 0) {
		blocks = append(blocks, fmt.Sprintf("_A preview runs only the steps that read, before any change. It left out: %s._", strings.Join(left, ", ")))
	}
	return post.Blocks(blocks...), nil
}

func previewDraft(draft work.Draft) string {
	parts := []string{draft.Text()}
	for _, diagram := range draft.Diagrams {
		parts = append(parts, fmt.Sprintf("_The diagram %q is not shown._\n", diagram.Name))
	}
	return strings.Join(parts, "\n")
}
