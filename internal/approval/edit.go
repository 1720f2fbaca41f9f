package approval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// ErrUnverified means that GitHub could not be asked whether the issue has changed.
var ErrUnverified = errors.New("GitHub could not be read, so it is unknown whether the issue has changed; try again")

func (a *Approvals) checkUnchanged(ctx context.Context, itemID int64) error {
	it, err := a.DB.Item(ctx, itemID)
	if err != nil {
		return err
	}
	edit, err := a.Edit(ctx, it)
	if err != nil || edit == "" {
		return err
	}
	return &work.Refusal{
		Code: "issue_changed", Diff: work.Shorten(edit, 20000),
		Message: it.Ref() + " was edited after it was claimed; label it again for a new draft, or undo the edit",
	}
}

// Edit reads the issue again and returns how it differs from the item's snapshot, as a diff.
func (a *Approvals) Edit(ctx context.Context, it work.Item) (string, error) {
	now, err := a.snapshot(ctx, it)
	if err != nil {
		return "", err
	}
	return editBetween(it.Snapshot, now), nil
}

func editBetween(claimed, now work.Snapshot) string {
	return udiff.Unified("when claimed", "now", claimed.Text(), now.Text())
}

// EditDigest identifies an edit that a person was shown.
func EditDigest(edit string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(edit))) }

func (a *Approvals) snapshot(ctx context.Context, it work.Item) (work.Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	issue, err := a.Hub.Repo(it.Repo.ID, it.Repo.Name).Issue(ctx, it.Number)
	switch {
	case errors.Is(err, github.ErrGone) || err == nil && !issue.Open:
		return work.Snapshot{}, work.Refuse("issue_closed", fmt.Sprintf(
			"%s was closed, moved or deleted; `factory cancel %d` ends its item", it.Ref(), it.ID))
	case err != nil:
		return work.Snapshot{}, fmt.Errorf("%w (%w)", ErrUnverified, err)
	}
	return work.Snapshot{Title: a.DB.Storable(issue.Title), Body: a.DB.Storable(issue.Body), Author: it.Snapshot.Author}, nil
}

// Redraft replaces an item whose draft waits with a new cycle on the issue as it
// reads now, provided that this is the edit that the person has seen.
func (a *Approvals) Redraft(ctx context.Context, itemID int64, editDigest, by string) (fresh work.Item, err error) {
	it, err := a.DB.Item(ctx, itemID)
	if err != nil {
		return fresh, err
	}
	snapshot, err := a.snapshot(ctx, it)
	if err != nil {
		return fresh, err
	}
	if EditDigest(editBetween(it.Snapshot, snapshot)) != editDigest {
		return fresh, work.Refuse("issue_changed", "the issue was edited again; read the new edit first")
	}
	err = a.DB.Tx(ctx, func(tx *db.Tx) error {
		if _, err := item.Lock(ctx, tx, itemID); err != nil {
			return err
		}
		request, err := tx.BlockingApproval(ctx, itemID)
		if err != nil && !db.Missing(err) {
			return err
		}
		if request.Kind != work.RequirementsRequest || request.Status != work.RequestPending {
			return work.Refuse("not_waiting", fmt.Sprintf("item %d has no draft waiting; label the issue to start afresh", itemID))
		}
		reason := work.Reason{Code: "superseded", Message: by + " asked for a draft of the edited issue.", Next: "Nothing: a new draft follows."}
		if _, err := a.Items.Cancel(ctx, tx, itemID, reason, by); err != nil {
			return err
		}
		// It is as if the person had labelled it. But the label's time stays,
		// since the person vouches for the edit and not for later comments.
		fresh, _, err = a.Items.Create(ctx, tx, item.Trigger{
			Kind: it.Kind, RepoID: it.Repo.ID, Number: it.Number, Snapshot: snapshot, URL: it.URL,
			Actor: by, At: it.TriggeredAt, Workflow: it.Workflow, Message: reason.Message,
		})
		return err
	})
	return fresh, err
}
