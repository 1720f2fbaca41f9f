package item

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Dismiss puts a stopped item away, so that it asks for nobody. It keeps its status, and can still be retried.
func (s *Items) Dismiss(ctx context.Context, tx *db.Tx, id int64, why work.Reason) error {
	it, err := Lock(ctx, tx, id)
	if err != nil {
		return err
	}
	if !it.Status.Stopped() {
		return work.Refuse("not_stopped", fmt.Sprintf(
			"item %d is %s; only failed, needs_human, blocked and expired items can be dismissed", id, it.Status))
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
