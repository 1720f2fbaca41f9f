package item

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Lock reads an item and keeps it from moving until tx ends.
func Lock(ctx context.Context, tx *db.Tx, id int64) (work.Item, error) {
	// The run before the item, which is the order in which workers lock them.
	if _, err := tx.LockOpenRun(ctx, runKey(id)); err != nil && !db.Missing(err) {
		return work.Item{}, err
	}
	if err := tx.LockItem(ctx, id); err != nil {
		return work.Item{}, err
	}
	return tx.Item(ctx, id)
}

// Cancel ends an active item and stops its agent. For any other item it returns a *work.Refusal.
func (s *Items) Cancel(ctx context.Context, tx *db.Tx, id int64, reason work.Reason, actor string) (work.Item, error) {
	it, err := Lock(ctx, tx, id)
	if err != nil {
		return it, err
	}
	if !it.Status.Active() {
		return it, nothingToCancel(ctx, tx, it)
	}
	if err := s.engine.Cancel(ctx, tx, runKey(id)); err != nil {
		return it, err
	}
	return s.Move(ctx, tx, it, work.Outcome{To: work.Cancelled, Reason: reason, Actor: actor})
}

// nothingToCancel refuses, and names the item that may have been meant.
func nothingToCancel(ctx context.Context, tx *db.Tx, it work.Item) error {
	around, err := tx.ItemsInConversation(ctx, it.Repo.ID, it.Number)
	if err != nil {
		return err
	}
	for _, row := range around {
		if other := row.Work(); other.Status.Active() {
			return work.Refuse("not_active", fmt.Sprintf(
				"item %d is %s, but item %d is at work on %s; `factory cancel %[3]d` ends that", it.ID, it.Status, other.ID, other.Ref()))
		}
	}
	return work.Refuse("not_active", fmt.Sprintf("item %d is %s, so there is nothing to cancel", it.ID, explainedStatus(it)))
}

// CancelByHand is Cancel at a person's request.
func (s *Items) CancelByHand(ctx context.Context, id int64, actor string) (it work.Item, err error) {
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		it, err = s.Cancel(ctx, tx, id, work.CancelledBy(actor), actor)
		return err
	})
	return it, err
}

// Dismiss puts a stopped item away, so that it asks for nobody. It keeps its status, and can still be retried.
func (s *Items) Dismiss(ctx context.Context, tx *db.Tx, id int64, why work.Reason) error {
	it, err := Lock(ctx, tx, id)
	if err != nil {
		return err
	}
	if !it.Status.Stopped() {
		return notStopped(it, "dismissed")
	}
	if changed, err := tx.DismissItem(ctx, id, &why); err != nil || changed == 0 {
		return err
	}
	RefreshStandings(ctx, tx, it.Repo.ID, it.Number)
	return s.Remark(ctx, tx, id, why.Message)
}

// DismissByHand is Dismiss at a person's request.
func (s *Items) DismissByHand(ctx context.Context, id int64, actor string) error {
	why := work.Reason{Code: "dismissed", Message: "Dismissed by " + actor + "."}
	return s.db.Tx(ctx, func(tx *db.Tx) error { return s.Dismiss(ctx, tx, id, why) })
}

// notStopped refuses what can only be done to a stopped item.
func notStopped(it work.Item, done string) error {
	return work.Refuse("not_stopped", fmt.Sprintf(
		"item %d is %s; only failed, needs_human, blocked and expired items can be %s", it.ID, explainedStatus(it), done))
}

// explainedStatus keeps pr_open, which outlasts a merge, from being read as the state of the pull request.
func explainedStatus(it work.Item) string {
	if it.Status == work.PROpen {
		return fmt.Sprintf("%s (it ended when it opened pull request #%d)", it.Status, it.PRNumber)
	}
	return string(it.Status)
}
