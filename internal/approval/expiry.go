package approval

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

var expired = work.Outcome{To: work.Expired, Reason: work.Reason{
	Code: "approval_expired", Message: "Nobody decided in time.", Next: "`factory retry {id}` asks again, at no cost.",
}}

// Sweep expires the requests whose deadline has passed, and reminds people of those with a day left.
func (a *Approvals) Sweep(ctx context.Context) error {
	pressing, err := a.DB.PressingApprovals(ctx)
	if err != nil {
		return err
	}
	for _, request := range pressing {
		err := a.DB.Tx(ctx, func(tx *db.Tx) error {
			if request.Overdue {
				return a.expire(ctx, tx, request)
			}
			return a.remind(ctx, tx, request.ID)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Approvals) remind(ctx context.Context, tx *db.Tx, id int64) error {
	request, err := tx.MarkReminded(ctx, id)
	if db.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return a.Items.Remind(ctx, tx, request)
}

func (a *Approvals) expire(ctx context.Context, tx *db.Tx, request db.PressingApprovalsRow) error {
	it, err := item.Lock(ctx, tx, request.ItemID)
	if err != nil {
		return err
	}
	count, err := tx.ExpireApproval(ctx, request.ID)
	if err != nil || count == 0 || request.Kind == work.ProposalRequest || it.Status != work.AwaitingApproval {
		return err
	}
	_, err = a.Items.Move(ctx, tx, it, expired)
	return err
}
