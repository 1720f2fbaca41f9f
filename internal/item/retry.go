package item

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Retry takes a stopped item back to where it stopped, with fresh rounds,
// attempts and budget. Finished work and a standing approval are kept.
// An item that waits for other issues starts without them.
func (s *Items) Retry(ctx context.Context, tx *db.Tx, id int64, note, actor string) (work.Item, error) {
	it, err := Lock(ctx, tx, id)
	if err != nil {
		return it, err
	}
	if overruled, err := s.overrule(ctx, tx, it, note, actor); err != nil || overruled {
		return it, err
	}
	if err := checkRetryable(ctx, tx, it); err != nil {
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

// RetryByHand is Retry in a transaction of its own.
func (s *Items) RetryByHand(ctx context.Context, id int64, note, actor string) (it work.Item, err error) {
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		it, err = s.Retry(ctx, tx, id, note, actor)
		return err
	})
	return it, err
}

func checkRetryable(ctx context.Context, tx *db.Tx, it work.Item) error {
	if !it.Status.Stopped() {
		return notStopped(it, "retried")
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

// overrule starts an item that waits for other issues, and reports false for any other.
func (s *Items) overrule(ctx context.Context, tx *db.Tx, it work.Item, note, actor string) (bool, error) {
	if it.Status != work.Picked {
		return false, nil
	}
	if waited, err := tx.OverruleBlockage(ctx, it.ID); err != nil || waited == 0 {
		return false, err
	}
	message := "Started without waiting for what blocks it."
	if note != "" {
		message += " " + note
		if err := tx.InsertRetryNote(ctx, it.ID, note, actor); err != nil {
			return false, err
		}
	}
	if err := remarkBy(ctx, tx, it.ID, actor, message); err != nil {
		return false, err
	}
	if err := s.engine.Cancel(ctx, tx, runKey(it.ID)); err != nil {
		return false, err
	}
	return true, s.Continue(ctx, tx, it)
}
