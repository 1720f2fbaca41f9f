package item

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// SkipDrafting gives an issue's item its approved requirements. It belongs in
// the transaction that created the item, so that no worker ever sees the first stage.
func (s *Items) SkipDrafting(ctx context.Context, tx *db.Tx, it work.Item, draft work.Draft) error {
	encoded, err := json.Marshal(draft)
	if err != nil {
		return fmt.Errorf("encode the requirements: %w", err)
	}
	if err := s.engine.Cancel(ctx, tx, runKey(it.ID)); err != nil {
		return err
	}
	if err := tx.SaveDraft(ctx, it.ID, it.Attempt, encoded); err != nil {
		return err
	}
	_, err = s.Move(ctx, tx, it, work.Outcome{To: work.Approved, Actor: it.Actor, Message: "The submitted text is the requirements."})
	return err
}
