package item

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// Ask puts a request to a person.
func (s *Items) Ask(ctx context.Context, tx *db.Tx, it work.Item, request work.Request) error {
	// The digest is of what will be stored, and so of what will be shown.
	request.Summary, request.Body = s.db.Storable(request.Summary), s.db.Storable(request.Body)
	request.Payload = []byte(s.db.Storable(string(request.Payload)))
	row, err := tx.InsertApproval(ctx, db.InsertApprovalParams{
		ItemID: it.ID, Kind: request.Kind, Key: request.Key, Digest: request.Digest(),
		Summary: request.Summary, Body: request.Body, Payload: request.Payload, TTL: s.config().Approval.TTL.Std(),
	})
	if err != nil {
		return err
	}
	return s.notifier.Send(ctx, tx, waitingNews(it, row))
}

// askAgain reopens an expired request as it was.
func (s *Items) askAgain(ctx context.Context, tx *db.Tx, it work.Item) error {
	request, err := tx.BlockingApproval(ctx, it.ID)
	if err == nil {
		request, err = tx.ReopenApproval(ctx, s.config().Approval.TTL.Std(), request.ID)
	}
	if db.Missing(err) { // it was decided, and only has to be applied
		return s.Continue(ctx, tx, it)
	}
	if err != nil {
		return err
	}
	return s.notifier.Send(ctx, tx, waitingNews(it, request))
}

// Remind tells people again of a request that is about to expire.
func (s *Items) Remind(ctx context.Context, tx *db.Tx, request db.ApprovalRequest) error {
	it, err := tx.Item(ctx, request.ItemID)
	if err != nil {
		return err
	}
	message := waitingNews(it, request)
	message.Event, message.Title = notify.Reminder, "A day is left. "+message.Title
	return s.notifier.Send(ctx, tx, message)
}
