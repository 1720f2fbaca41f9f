package watch

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
)

// updateShowsIn is how long GitHub is given to make a merge that it has accepted.
const updateShowsIn = 5 * time.Minute

// branchUpdate is the input of the flow that has GitHub merge the base into one head.
type branchUpdate struct {
	ref
	Head string `json:"head"`
}

func (pr pullRun) startUpdate(ctx context.Context, tx *db.Tx, row *db.PullRequest, next action) error {
	row.UpdateOf, row.UpdateUntil = row.HeadSHA, nil
	spec := flow.RunSpec{Flow: updateFlow, Key: pr.key(updateFlow) + "-" + row.HeadSHA, Party: pr.RepoID}
	if _, err := flow.StartWith(ctx, pr.Engine, tx, spec, branchUpdate{pr.ref, row.HeadSHA}); err != nil {
		return err
	}
	return pr.remark(ctx, tx, row, "is having its base merged in. "+next.Why)
}

func (w *Watcher) updateBranch(r *flow.Run) (flow.Ending, error) {
	pr, err := w.begin(r)
	if err != nil {
		return nil, err
	}
	in, err := flow.Input[branchUpdate](r)
	if err != nil {
		return nil, err
	}
	accepted, err := post.Once(r, "update", post.Write[bool]{
		Repo: pr.client,
		Look: func(ctx context.Context) (bool, bool, error) {
			if pausedBy, err := pr.DB.PausedBy(ctx, pr.RepoID, pr.Number); err != nil || pausedBy != "" {
				return false, true, err
			}
			pull, err := pr.client.Pull(ctx, pr.Number)
			return true, !pull.Open || pull.HeadSHA != in.Head, err
		},
		Send: func(ctx context.Context) (bool, error) {
			err := pr.client.UpdateBranch(ctx, pr.Number, in.Head)
			if github.Invalid(err) || github.Denied(err) {
				r.Log.Warn("GitHub would not update a branch", "repo", pr.repo.Name, "number", pr.Number, "error", err)
				return false, nil
			}
			return true, err
		},
	})
	return pr.endUpdate(in.Head, accepted), err
}

func (pr pullRun) updateFailed(failure *flow.Failure) flow.Ending {
	pr.r.Log.Warn("A branch could not be updated", "repo", pr.repo.Name, "number", pr.Number, "error", failure)
	in, _ := flow.Input[branchUpdate](pr.r) // pullRunOf has read the same input
	return pr.endUpdate(in.Head, false)
}

func (pr pullRun) endUpdate(head string, accepted bool) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		return pr.update(ctx, tx, func(row *db.PullRequest, now time.Time) error {
			if row.UpdateOf != head {
				return nil
			}
			row.UpdateUntil, row.DueAt = &now, &now
			if accepted {
				row.UpdateUntil = new(now.Add(updateShowsIn))
			}
			return nil
		})
	}
}
