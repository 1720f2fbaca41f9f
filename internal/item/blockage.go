package item

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// BlockerClosed is the topic on which an issue waits for those that block it.
const BlockerClosed flow.Topic = "blockers"

// Block stores what an item now waits for. A circle is news, since no waiting ends it.
func (s *Items) Block(ctx context.Context, tx *db.Tx, it work.Item, before, now work.Blockage) error {
	RefreshStandings(ctx, tx, it.Repo.ID, it.Number)
	standing := now.Standing(it.ID)
	if err := tx.SaveBlockage(ctx, it.ID, &now); err != nil {
		return err
	}
	newCircle := len(now.Circle) > 0 && !slices.Equal(before.Circle, now.Circle)
	if err := s.Remark(ctx, tx, it.ID, standing.Why); err != nil || !newCircle {
		return err
	}
	return s.notifier.Send(ctx, tx, notify.Message{
		Event: notify.NeedsHuman, Tone: notify.Bad, Title: headline(it, standing.Headline), Text: standing.Why, Next: standing.Next,
		URL: it.URL, ItemID: it.ID, Ping: it.Actor,
	})
}

// ObserveBlockers ends the wait of the blocked items if one of the entries is a blocker that was closed.
func (s *Items) ObserveBlockers(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	var closed []int
	for _, entry := range entries {
		if !entry.Open {
			closed = append(closed, entry.Number)
		}
	}
	if len(closed) == 0 {
		return nil
	}
	if awaited, err := tx.AnyAwaited(ctx, repoID, closed); err != nil || !awaited {
		return err
	}
	return s.engine.Wake(ctx, tx, BlockerClosed)
}
