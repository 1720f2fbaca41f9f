// Package approval takes people's decisions, applies them, and expires the
// requests that nobody decides.
package approval

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// ErrUnverified means that GitHub could not be asked whether the issue has changed.
var ErrUnverified = errors.New("GitHub could not be read, so it is unknown whether the issue has changed; try again")

// Approvals is what deciding works with.
type Approvals struct {
	DB     *db.DB
	Hub    *github.Hub
	Items  *item.Items
	Poster *post.Poster
}

// Decision is a person's answer to a request.
type Decision struct {
	RequestID int64
	Status    work.RequestStatus // approved or rejected
	Digest    string             // of what the person read; empty skips that check
	Note      string             // the reason, for a rejection
	By        string
	Via       string // such as "cli"
}

// Decide is the one way to decide. Repeating a decision is harmless; what cannot
// be decided so gives a *work.Refusal.
func (a *Approvals) Decide(ctx context.Context, d Decision) (db.ApprovalRequest, error) {
	request, err := a.DB.GetApproval(ctx, d.RequestID)
	if err != nil {
		return request, err
	}
	if d.Digest != "" && d.Digest != request.Digest {
		return request, work.Refuse("digest_mismatch", fmt.Sprintf(
			"approval %d is not what you read, since its digest differs; read it again", request.ID))
	}
	if request.Status != work.RequestPending {
		return request, alreadyOver(request, d)
	}
	if request.Kind == work.RequirementsRequest && d.Status == work.RequestApproved {
		if err := a.checkUnchanged(ctx, request.ItemID); err != nil {
			return request, err
		}
	}
	err = a.DB.Tx(ctx, func(tx *db.Tx) error {
		it, err := item.Lock(ctx, tx, request.ItemID)
		if err != nil {
			return err
		}
		request, err = tx.DecideApproval(ctx, db.DecideApprovalParams{
			ID: d.RequestID, Status: d.Status, DecidedBy: d.By, DecidedVia: d.Via, Note: strings.TrimSpace(d.Note),
		})
		if db.Missing(err) { // someone, or the deadline, came first
			if request, err = tx.GetApproval(ctx, d.RequestID); err == nil {
				err = alreadyOver(request, d)
			}
			return err
		}
		if err != nil {
			return err
		}
		return a.Items.Continue(ctx, tx, it)
	})
	return request, err
}

func alreadyOver(request db.ApprovalRequest, d Decision) error {
	switch request.Status {
	case d.Status:
		return nil
	case work.RequestPending, work.RequestExpired:
		return work.Refuse("expired", fmt.Sprintf(
			"approval %d has expired; `factory retry %d` opens it again", request.ID, request.ItemID))
	case work.RequestCancelled:
		return work.Refuse("cancelled", fmt.Sprintf("approval %d was cancelled together with item %d", request.ID, request.ItemID))
	default:
		return work.Refuse("already_decided", fmt.Sprintf(
			"approval %d was already %s by %s", request.ID, request.Status, request.DecidedBy))
	}
}

func (a *Approvals) checkUnchanged(ctx context.Context, itemID int64) error {
	it, err := a.DB.Item(ctx, itemID)
	if err != nil {
		return err
	}
	edit, err := a.Edit(ctx, it)
	if err != nil || edit == "" {
		return err
	}
	return work.Refuse("issue_changed", fmt.Sprintf(
		"%s was edited after it was claimed; label it again for a new draft, or undo the edit\n%s", it.Ref(), edit))
}

// Edit reads the issue again and returns how it differs from the item's snapshot, as a diff.
func (a *Approvals) Edit(ctx context.Context, it work.Item) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	issue, err := a.Hub.Repo(it.Repo.ID, it.Repo.Name).Issue(ctx, it.Number)
	switch {
	case errors.Is(err, github.ErrGone) || err == nil && !issue.Open:
		return "", work.Refuse("issue_closed", fmt.Sprintf(
			"%s was closed, moved or deleted; `factory cancel %d` ends its item", it.Ref(), it.ID))
	case err != nil:
		return "", fmt.Errorf("%w (%w)", ErrUnverified, err)
	}
	now := work.Snapshot{Title: a.DB.Storable(issue.Title), Body: a.DB.Storable(issue.Body)}
	return work.Shorten(udiff.Unified("when claimed", "now", it.Snapshot.Text(), now.Text()), 20000), nil
}
