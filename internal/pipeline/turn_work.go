package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// workSoFar is the item's commit at the start of a turn. It is zero while nothing has been changed.
type workSoFar struct {
	change.Kept
	Paths []string `json:"paths,omitempty"` // that it changes, if a step asks
	Lost  bool     `json:"lost,omitempty"`  // steps have made a commit, but the base branch no longer has its parent
}

func (w workSoFar) touches(globs []string) bool {
	return len(globs) == 0 || slices.ContainsFunc(w.Paths, func(path string) bool { return inspect.Matches(globs, path) })
}

// scratchPlan is the workspace of a step that looks at the work, and changes nothing.
func (t *turn) scratchPlan(from inputs, step workflow.Step, soFar workSoFar) workspace.Plan {
	plan := from.plan(t.it)
	plan.Suffix, plan.Base = "step-"+step.Name, cmp.Or(soFar.Base, plan.Base)
	plan.Record = func(ctx context.Context, outcome workspace.Outcome) error {
		return t.r.Tx(ctx, func(tx *db.Tx) error { return outcome.Save(ctx, tx.Queries, t.it.ID) })
	}
	return plan
}

// readWork is the steps that find the work so far, and remember it if a step may have to be taken back.
func (t *turn) readWork(steps []workflow.Step) (soFar workSoFar, err error) {
	if t.it.Status != work.Implementing {
		return soFar, nil
	}
	from, err := t.inputs()
	if err != nil {
		return soFar, err
	}
	return flow.StepAndSave(t.r, "work-so-far", func(ctx context.Context) (soFar workSoFar, err error) {
		if soFar.Kept, err = t.Editor.Kept(ctx, from.plan(t.it)); err != nil || soFar.SHA == "" {
			return workSoFar{Lost: t.course.HasChanged()}, err
		}
		if slices.ContainsFunc(steps, func(step workflow.Step) bool { return len(step.WhenChanged) > 0 }) {
			if err := t.Spaces.Ensure(ctx, t.it, soFar.SHA); err != nil {
				return soFar, err
			}
			soFar.Paths, err = t.Spaces.Git.Mirror(t.it.Repo.ID).Changed(ctx, soFar.Base, soFar.SHA)
		}
		return soFar, err
	}, func(ctx context.Context, tx *db.Tx, soFar workSoFar) error {
		if step := steps[0]; !step.Changes() || step.OnFailure != workflow.Continue || soFar.Turn == step.Name {
			return nil
		}
		return errors.Join(tx.DropCheckpoint(ctx, t.it.ID), tx.SaveCheckpoint(ctx, t.it.ID))
	})
}

// patch is the work as a diff, or as much of it as fits.
func (t *turn) patch(ctx context.Context, kept change.Kept, limit int) (string, error) {
	if kept.SHA == "" {
		return "", nil
	}
	if err := t.Spaces.Ensure(ctx, t.it, kept.SHA); err != nil {
		return "", err
	}
	return t.Spaces.Git.Mirror(t.it.Repo.ID).Patch(ctx, kept.Base, kept.SHA, limit)
}
