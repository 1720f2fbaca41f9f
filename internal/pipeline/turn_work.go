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
	Lost  bool     `json:"lost,omitempty"`  // steps have made one, on a commit that the base branch no longer has
}

func (w workSoFar) touches(globs []string) bool {
	return len(globs) == 0 || slices.ContainsFunc(w.Paths, func(path string) bool { return inspect.Matches(globs, path) })
}

// plan is the workspace of a step that looks at the work, and changes nothing.
func (w workSoFar) plan(from start, it work.Item, step workflow.Step) workspace.Plan {
	plan := from.plan(it)
	plan.Suffix, plan.Base = "step-"+step.Name, cmp.Or(w.Base, plan.Base)
	return plan
}

// readWork is the steps that find the work so far, and remember it if a step may have to be taken back.
func (t *turn) readWork(steps []workflow.Step) (sofar workSoFar, err error) {
	if t.it.Status != work.Implementing {
		return sofar, nil
	}
	from, err := t.start()
	if err != nil {
		return sofar, err
	}
	return flow.StepAndSave(t.r, "work-so-far", func(ctx context.Context) (sofar workSoFar, err error) {
		if sofar.Kept, err = t.Editor.Kept(ctx, from.plan(t.it)); err != nil || sofar.SHA == "" {
			return workSoFar{Lost: t.course.HasChanged()}, err
		}
		if slices.ContainsFunc(steps, func(step workflow.Step) bool { return len(step.WhenChanged) > 0 }) {
			if err := t.Spaces.Ensure(ctx, t.it, sofar.SHA); err != nil {
				return sofar, err
			}
			sofar.Paths, err = t.Spaces.Git.Mirror(t.it.Repo.ID).Changed(ctx, sofar.Base, sofar.SHA)
		}
		return sofar, err
	}, func(ctx context.Context, tx *db.Tx, sofar workSoFar) error {
		if step := steps[0]; !step.Changes() || step.OnFailure != workflow.Continue || sofar.Turn == step.Name {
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
