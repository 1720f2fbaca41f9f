package command

import (
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

var errNoDraft = work.Refuse("no_draft", "no draft or question was waiting here when this was written; answer below the one that you mean")

// decide approves or rejects the draft or the step's request that was showing when the order was written.
// It runs outside the order's transaction, since repeating a decision is harmless.
func (t conversation) decide(ctx context.Context, o order) error {
	switch {
	case o.Pull:
		return work.Refuse("no_draft", "only a draft or a workflow's step can be decided in a comment, on its issue; `factory approvals` lists all that waits")
	case !t.r.Config.Approval.OnGitHub:
		return work.Refuse("not_on_github", "`approval.on_github` is off, so decide in the Console or with `factory approve`")
	}
	request, err := t.requestAbove(ctx, o)
	if err != nil {
		return err
	}
	by := o.Remark.Author.Login
	decision := approval.Decision{RequestID: request.ID, Status: work.RequestRejected, Note: o.Text, By: by, Login: by, Via: "github"}
	if o.Verb == markdown.Approve {
		decision.Status = work.RequestApproved
	}
	_, err = t.Approvals.Decide(ctx, decision)
	return err
}

// requestAbove finds the newest request that the issue shows, provided that it was posted before the order and reads as it did then.
func (t conversation) requestAbove(ctx context.Context, o order) (request db.ApprovalRequest, err error) {
	row, err := t.DB.LatestItem(ctx, t.RepoID, t.Number, work.Issue)
	if db.Missing(err) {
		return request, errNoDraft
	} else if err != nil {
		return request, err
	}
	it := row.Work()
	shown, found, err := t.Poster.LastShown(ctx, it)
	switch {
	case err != nil:
		return request, err
	case !found || shown.ID > o.Remark.ID:
		return request, errNoDraft
	case !shown.Whole:
		return request, notShown(it)
	case o.Verb == markdown.Approve && shown.Edited():
		return request, work.Refuse("edited", "factory's comment was edited, so it does not show what would be approved; reject it with the change as the reason")
	}
	request, err = t.DB.GetApprovalByKey(ctx, it.ID, shown.Key)
	newest, newestErr := t.DB.BlockingApproval(ctx, it.ID)
	switch {
	case db.Missing(err) && (it.Status == work.Drafting || it.Status == work.Implementing): // a request is posted before it is recorded
		return request, waitBriefly("the request to be recorded")
	case db.Missing(err):
		return request, errNoDraft
	case err != nil || newestErr != nil:
		return request, errors.Join(err, newestErr)
	case newest.ID != request.ID && newest.Status == work.RequestPending:
		return request, notShown(it)
	}
	return request, nil
}

func notShown(it work.Item) error {
	return work.Refuse("not_a_draft", fmt.Sprintf("what waits now is not shown here; read it with `factory show %d` or in the Console", it.ID))
}
