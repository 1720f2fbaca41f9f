package item

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
)

const reminder notify.Event = "reminder"

// Remind tells people again of a request that is about to expire.
func (s *Items) Remind(ctx context.Context, tx *db.Tx, request db.ApprovalRequest) error {
	it, err := tx.Item(ctx, request.ItemID)
	if err != nil {
		return err
	}
	message := waitingNews(it, request)
	message.Event, message.Title = reminder, "A day is left. "+message.Title
	return s.notifier.Send(ctx, tx, message)
}
