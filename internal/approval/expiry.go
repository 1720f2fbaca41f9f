package approval

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

var expired = work.Halt(work.Expired, "approval_expired", "Nobody decided in time.",
	"`factory retry {id}` asks again, at no cost.")

// Sweep expires the requests whose deadline has passed, and reminds people of those with a day left.
func (a *Approvals) Sweep(ctx context.Context) error {
	overdue, err := a.DB.OverdueApprovals(ctx)
	if err != nil {
		return err
	}
	for _, request := range overdue {
		if err := a.DB.Tx(ctx, func(tx *db.Tx) error { return a.expire(ctx, tx, request) }); err != nil {
			return err
		}
	}
	pressing, err := a.DB.ApprovalsToRemindOf(ctx)
	if err != nil {
		return err
	}
	for _, id := range pressing {
		if err := a.DB.Tx(ctx, func(tx *db.Tx) error { return a.remind(ctx, tx, id) }); err != nil {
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

func (a *Approvals) expire(ctx context.Context, tx *db.Tx, request db.ApprovalRequest) error {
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
