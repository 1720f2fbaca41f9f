package item

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
)

// ErrUnheard ends a stage's run and starts the stage again, which reads the brief anew and goes
// on from the kept work. It is a wait, so that no step stores it or takes it for a failure.
var ErrUnheard error = &flow.Wait{Reason: "a steering message to be taken up"}

// CheckHeard returns ErrUnheard if the item has a steering message newer than heard.
// A step calls it just before it hands an agent's work to a person or to GitHub.
func CheckHeard(ctx context.Context, database *db.DB, itemID, heard int64) error {
	unheard, err := database.SteeringAfter(ctx, itemID, heard)
	if len(unheard) > 0 {
		return ErrUnheard
	}
	return err
}

func (s *Items) startingOver(itemID int64) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		it, err := tx.Item(ctx, itemID)
		if err != nil {
			return err
		}
		if err := s.Remark(ctx, tx, itemID, "A message came after the agent had finished, so the work goes back to it."); err != nil {
			return err
		}
		return s.Continue(ctx, tx, it)
	}
}
