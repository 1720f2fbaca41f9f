package claim

import (
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// obstacle is earlier work that a label has to wait for. The zero obstacle is none.
type obstacle struct {
	State   nominationState `json:"state"`
	Message string          `json:"message"`
}

// findObstacle looks for earlier work on the nominee. It clears away only a draft
// that waits for approval of an issue that has since changed, and never finished code.
func (a claimRun) findObstacle(seen labelReading) func(context.Context) (obstacle, error) {
	return func(ctx context.Context) (obstacle, error) {
		row, err := a.DB.LatestItem(ctx, a.RepoID, a.Number, a.Kind)
		if db.Missing(err) {
			return obstacle{}, nil
		}
		if err != nil {
			return obstacle{}, err
		}
		earlier := row.Work()
		if earlier.Status == work.PROpen {
			return a.openPullRequest(ctx, earlier)
		}
		if earlier.Status == work.AwaitingApproval && earlier.Kind == work.Issue && earlier.Snapshot.Text() != seen.Snapshot.Text() {
			if err := a.r.Tx(ctx, func(tx *db.Tx) (err error) {
				earlier, err = a.supersede(ctx, tx, earlier.ID, seen.Actor)
				return err
			}); err != nil {
				return obstacle{}, err
			}
		}
		if !earlier.Status.Active() {
			return a.strayPullRequest(ctx, earlier)
		}
		return obstacle{deferred, fmt.Sprintf("Item %d is still %s. The label stays, and counts when that item ends; "+
			"`factory cancel %[1]d` ends it now.", earlier.ID, earlier.Status)}, nil
	}
}

func (a claimRun) openPullRequest(ctx context.Context, earlier work.Item) (obstacle, error) {
	pull, err := a.client.Pull(ctx, earlier.PRNumber)
	if errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone) || err == nil && !pull.Open {
		return obstacle{}, nil
	}
	return obstacle{behindPR, fmt.Sprintf("Its pull request #%d is still open. The label stays, and counts when that is closed.",
		earlier.PRNumber)}, err
}

// strayPullRequest finds the pull request of an item that ended before it learned of it.
func (a claimRun) strayPullRequest(ctx context.Context, earlier work.Item) (obstacle, error) {
	branch, err := flow.LastResult[post.Branch](ctx, a.DB, earlier.ID, post.BranchStep)
	if err != nil || branch.Name == "" {
		return obstacle{}, err
	}
	pull, found, err := a.client.PullByHead(ctx, branch.Name)
	if err != nil || !found || !pull.Open {
		return obstacle{}, err
	}
	return obstacle{refused, fmt.Sprintf("Item %d opened pull request #%d just before it ended. "+
		"For another, close that one, then remove the label and add it again.", earlier.ID, pull.Number)}, nil
}

func (a claimRun) supersede(ctx context.Context, tx *db.Tx, id int64, actor string) (work.Item, error) {
	it, err := item.Lock(ctx, tx, id)
	if err != nil || it.Status != work.AwaitingApproval {
		return it, err
	}
	if request, err := tx.BlockingApproval(ctx, id); err != nil || request.Status != work.RequestPending || request.Kind != work.RequirementsRequest {
		return it, err
	}
	return a.Items.Cancel(ctx, tx, id, work.Reason{
		Code: "superseded", Message: "The issue was edited and labelled again.", Next: "Nothing: a new draft follows.",
	}, actor)
}
