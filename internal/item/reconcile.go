package item

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// Reconcile restarts the active items that have neither a run nor a pending
// approval. There should be none, so each is reported.
func (s *Items) Reconcile(ctx context.Context) error {
	stranded, err := s.db.StrandedItems(ctx)
	if err != nil {
		return err
	}
	for _, row := range stranded {
		if err := s.db.Tx(ctx, func(tx *db.Tx) error { return s.restart(ctx, tx, row.Work()) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Items) restart(ctx context.Context, tx *db.Tx, seen work.Item) error {
	it, err := Lock(ctx, tx, seen.ID)
	if err != nil || it.Status != seen.Status || it.Attempt != seen.Attempt {
		return err
	}
	if started, err := s.start(ctx, tx, it); err != nil || !started {
		return err
	}
	if err := s.Remark(ctx, tx, it.ID, "Found without a job, and restarted."); err != nil {
		return err
	}
	return s.notifier.Raise(ctx, tx, notify.Notice{
		Code: "item_restarted", Subject: runKey(it.ID), RepoID: it.Repo.ID, URL: it.URL,
		Title:   it.Ref() + " was restarted",
		Message: fmt.Sprintf("Item %d was %s with nothing working on it.", it.ID, it.Status),
		Next:    "That should not happen; please report it.",
	})
}
