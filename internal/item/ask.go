package item

import (
	"cmp"
	"context"
	"errors"
	"strings"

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
		Summary: request.Summary, Body: request.Body, Payload: request.Payload, TTL: cmp.Or(request.TTL, s.config().Approval.TTL.Std()),
	})
	if err != nil {
		return err
	}
	return s.announce(ctx, tx, it, row)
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
	return s.announce(ctx, tx, it, request)
}

// announce tells people of a request, and of what the checks will not be able to say about a draft's work.
func (s *Items) announce(ctx context.Context, tx *db.Tx, it work.Item, request db.ApprovalRequest) error {
	message := waitingNews(it, request)
	baseline, err := tx.GetBaseline(ctx, it.ID)
	if err != nil && !db.Missing(err) {
		return err
	}
	if baseline != nil && request.Kind == work.RequirementsRequest {
		message.Text = strings.TrimSpace(baselineText(*baseline) + "\n\n" + message.Text) // first, since a long text is cut
	}
	return s.notifier.Send(ctx, tx, message)
}

// LearnBaseline stores how the checks fare on an item's base. If its draft waits already, people are told of any trouble.
func (s *Items) LearnBaseline(ctx context.Context, tx *db.Tx, itemID int64, baseline work.Verdict) error {
	// With the item locked, its draft either has been announced, or will be announced together with this baseline.
	if err := errors.Join(tx.LockItem(ctx, itemID), tx.SaveBaseline(ctx, itemID, &baseline)); err != nil {
		return err
	}
	trouble := baselineText(baseline)
	it, err := tx.Item(ctx, itemID)
	if err != nil || trouble == "" {
		return err
	}
	request, err := tx.GetApprovalByKey(ctx, it.ID, work.DraftKey(it.Attempt))
	if db.Missing(err) || err == nil && request.Status != work.RequestPending {
		return nil
	} else if err != nil {
		return err
	}
	message := waitingNews(it, request)
	message.Event, message.Title, message.Text = notify.BaseTrouble, headline(it, "has trouble on its base"), trouble
	return s.notifier.Send(ctx, tx, message)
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
