package item

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

const resumed flow.Topic = "resume"

// Pause hands a pull request to a person. It cancels what is at work on it, and nothing
// works on it until Resume. Pausing twice is harmless.
func (s *Items) Pause(ctx context.Context, tx *db.Tx, repoID int64, number int, by string) error {
	// This takes the lock under which the watcher starts items.
	if err := tx.LookAtPullNow(ctx, repoID, number); err != nil {
		return err
	}
	if paused, err := tx.PausePull(ctx, repoID, number, by); err != nil || paused == 0 {
		return err
	}
	active, err := tx.ActiveItemsOn(ctx, repoID, []int{number})
	if err != nil {
		return err
	}
	for _, row := range active {
		it, err := Lock(ctx, tx, row.ID)
		if err != nil {
			return err
		}
		if !it.Status.Active() {
			continue
		}
		reason := work.Reason{Code: string(work.Paused), Message: by + " took the pull request over.", Next: work.Blocker{Code: work.Paused}.Next()}
		if it.Kind == work.PRFix {
			reason.Next += " " + work.KeptEdits
		}
		if _, err := s.Cancel(ctx, tx, it.ID, reason, by); err != nil {
			return err
		}
		if err := tx.UndoFollowUp(ctx, it.ID); err != nil {
			return err
		}
	}
	return recordPause(ctx, tx, repoID, number, "was paused by "+by)
}

// Resume gives a pull request back. For one that is not paused it returns a *work.Refusal.
func (s *Items) Resume(ctx context.Context, tx *db.Tx, repoID int64, number int, by string) error {
	if err := tx.LookAtPullNow(ctx, repoID, number); err != nil {
		return err
	}
	if ended, err := tx.ResumePull(ctx, repoID, number); err != nil {
		return err
	} else if ended == 0 {
		return work.Refuse("not_paused", fmt.Sprintf("pull request #%d is not paused", number))
	}
	if err := s.engine.Wake(ctx, tx, resumed); err != nil {
		return err
	}
	return recordPause(ctx, tx, repoID, number, "was given back by "+by)
}

// recordPause shows the change in the standing, and in the timeline of the issue that the pull request came from.
func recordPause(ctx context.Context, tx *db.Tx, repoID int64, number int, what string) error {
	RefreshStandings(ctx, tx, repoID, number)
	return remarkOnIssueBehind(ctx, tx, repoID, number, "", fmt.Sprintf("Pull request #%d %s.", number, what))
}

// PauseByHand is Pause for the pull request that an item opened or works on.
func (s *Items) PauseByHand(ctx context.Context, itemID int64, by string) error {
	return s.onPullOf(ctx, itemID, func(tx *db.Tx, repoID int64, number int) error {
		pull, err := tx.GetPull(ctx, repoID, number)
		switch {
		case err != nil && !db.Missing(err):
			return err
		case pull.ClosedAt != nil:
			return work.Refuse("pull_closed", fmt.Sprintf("pull request #%d is %s, so there is nothing to pause", number, pull.State))
		}
		return s.Pause(ctx, tx, repoID, number, by)
	})
}

// ResumeByHand is Resume for the pull request that an item opened or works on.
func (s *Items) ResumeByHand(ctx context.Context, itemID int64, by string) error {
	return s.onPullOf(ctx, itemID, func(tx *db.Tx, repoID int64, number int) error { return s.Resume(ctx, tx, repoID, number, by) })
}

func (s *Items) onPullOf(ctx context.Context, itemID int64, do func(tx *db.Tx, repoID int64, number int) error) error {
	it, err := s.db.Item(ctx, itemID)
	if err != nil {
		return err
	}
	number := it.PullNumber()
	if number == 0 {
		return work.Refuse("no_pull_request", fmt.Sprintf("item %d has no pull request; `factory cancel %[1]d` ends it and keeps its edits", itemID))
	}
	return s.db.Tx(ctx, func(tx *db.Tx) error { return do(tx, it.Repo.ID, number) })
}

// checkNotPaused returns a wait while the item's pull request is paused. A label or a retry can start such an item.
func (s *Items) checkNotPaused(ctx context.Context, it work.Item) error {
	if !it.Kind.OnPull() {
		return nil
	}
	by, err := s.db.PausedBy(ctx, it.Repo.ID, it.Number)
	if err != nil || by == "" {
		return err
	}
	return &flow.Wait{For: time.Hour, Topic: resumed, Reason: by + " to give the pull request back"}
}
