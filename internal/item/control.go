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
	return work.Refuse("not_active", fmt.Sprintf("item %d is %s, so there is nothing to cancel", it.ID, it.Status))
}

// CancelByHand is Cancel at a person's request.
func (s *Items) CancelByHand(ctx context.Context, id int64, actor string) (it work.Item, err error) {
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		it, err = s.Cancel(ctx, tx, id, work.CancelledBy(actor), actor)
		return err
	})
	return it, err
}

// Retry takes a stopped item back to where it stopped, with fresh rounds,
// attempts and budget. Finished work and a standing approval are kept.
// An item that waits for other issues starts without them.
func (s *Items) Retry(ctx context.Context, id int64, note, actor string) (it work.Item, err error) {
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		it, err = s.RetryIn(ctx, tx, id, note, actor)
		return err
	})
	return it, err
}

// RetryIn is Retry in the caller's transaction.
func (s *Items) RetryIn(ctx context.Context, tx *db.Tx, id int64, note, actor string) (work.Item, error) {
	it, err := Lock(ctx, tx, id)
	if err != nil {
		return it, err
	}
	if overruled, err := s.overrule(ctx, tx, it, note, actor); err != nil || overruled {
		return it, err
	}
	if err := retryable(ctx, tx, it); err != nil {
		return it, err
	}
	if err := tx.RenewItem(ctx, id, note, it.BudgetID); err != nil {
		return it, err
	}
	message := "Retried."
	if note != "" {
		message = "Retried: " + note
		if err := tx.InsertRetryNote(ctx, id, note, actor); err != nil {
			return it, err
		}
	}
	reopened, err := s.engine.Reopen(ctx, tx, id, runKey(id))
	if err != nil {
		return it, err
	}
	it, err = s.Move(ctx, tx, it, work.Outcome{To: it.Resume, Message: message, Actor: actor})
	switch {
	case db.Duplicate(err):
		err = work.Refuse("superseded", fmt.Sprintf("a newer item is at work on %s; follow that one", it.Ref()))
	case err == nil && it.Status == work.AwaitingApproval && !reopened:
		err = s.askAgain(ctx, tx, it)
	}
	return it, err
}

func retryable(ctx context.Context, tx *db.Tx, it work.Item) error {
	if !it.Status.Stopped() {
		return work.Refuse("not_stopped", fmt.Sprintf(
			"item %d is %s; only failed, needs_human, blocked and expired items can be retried", it.ID, it.Status))
	}
	latest, err := tx.LatestItem(ctx, it.Repo.ID, it.Number, it.Kind)
	if err != nil && !db.Missing(err) {
		return err
	}
	if latest.ID > it.ID {
		return work.Refuse("superseded", fmt.Sprintf("item %d has taken the place of item %d; follow that one", latest.ID, it.ID))
	}
	return nil
}
