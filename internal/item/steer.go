package item

import (
	"context"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// maxMessageBytes is the most that one steering message may hold.
const maxMessageBytes = 64 << 10

// Message is something that a person tells an item's agent.
type Message struct {
	Text  string
	Actor string
	// CommentID is the comment on GitHub that holds it, or 0 if it was typed in factory.
	CommentID int64
}

// Steer adds a message to the brief of an item's issue or pull request, and returns its id. An agent
// at work on either is given it at once, and any other at its start. The error may be a *work.Refusal.
func (s *Items) Steer(ctx context.Context, tx *db.Tx, itemID int64, m Message) (int64, error) {
	text := strings.TrimSpace(m.Text)
	switch {
	case text == "":
		return 0, work.Refuse("invalid", "text: say what the agent should know or do")
	case len(text) > maxMessageBytes:
		return 0, work.Refuse("invalid", fmt.Sprintf("text: it has %d bytes, and the limit is %d; shorten it", len(text), maxMessageBytes))
	}
	it, err := Lock(ctx, tx, itemID)
	if err != nil {
		return 0, err
	}
	if it.Kind == work.Audit && !it.Status.Active() && !it.Status.Stopped() {
		return 0, work.Refuse("not_active", fmt.Sprintf("audit %d is over, so no agent would read this", it.ID))
	}
	if err := recordMessage(ctx, tx, it, m.Actor, text); err != nil {
		return 0, err
	}
	// Without the lock, a message could commit after one with a higher id, and then count as heard already.
	if err := tx.LockSteering(ctx); err != nil {
		return 0, err
	}
	return tx.InsertSteering(ctx, db.InsertSteeringParams{ItemID: it.ID, Text: text, Actor: m.Actor, CommentID: m.CommentID})
}

// recordMessage shows a message in the timeline of its item, and in that of the issue behind the item's pull request.
func recordMessage(ctx context.Context, tx *db.Tx, it work.Item, actor, text string) error {
	line := "Steered: " + text
	if err := remarkBy(ctx, tx, it.ID, actor, line); err != nil || !it.Kind.OnPull() {
		return err
	}
	return remarkOnIssueBehind(ctx, tx, it.Repo.ID, it.Number, actor, line)
}

// SteerByHand is Steer in a transaction of its own.
func (s *Items) SteerByHand(ctx context.Context, itemID int64, m Message) (id int64, err error) {
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		id, err = s.Steer(ctx, tx, itemID, m)
		return err
	})
	return id, err
}
