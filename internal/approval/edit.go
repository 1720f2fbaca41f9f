package approval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// ErrUnverified means that GitHub could not be asked whether the issue has changed.
var ErrUnverified = errors.New("GitHub could not be read, so it is unknown whether the issue has changed; try again")

// restart is the start of a new cycle on an issue that was edited.
type restart struct {
	snapshot work.Snapshot
	actor    string // who counts as having labelled it
}

// checkIssue refuses to decide a draft of an issue that has been edited since. But a rejection leads
// to a draft of the new text, if maintainers wrote that or the person has seen it.
func (a *Approvals) checkIssue(ctx context.Context, request db.ApprovalRequest, d Decision) (*restart, error) {
	if request.Kind != work.RequirementsRequest {
		return nil, nil
	}
	it, err := a.DB.Item(ctx, request.ItemID)
	if err != nil {
		return nil, err
	}
	issue, err := a.issue(ctx, it)
	if err != nil && d.Status == work.RequestRejected {
		return nil, nil // saying no is always safe, and approving the next draft asks again
	} else if err != nil {
		return nil, err
	}
	now := a.snapshotOf(issue, it)
	edit := editBetween(it.Snapshot, now)
	if edit == "" {
		return nil, nil
	}
	if d.Status == work.RequestRejected {
		_, byOutsider, err := access.In(a.Hub.Of(it.Repo), a.Config()).OutsidersEdit(ctx, issue, it.TriggeredAt)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%w (%w)", ErrUnverified, err)
		case !byOutsider:
			return &restart{snapshot: now, actor: it.Actor}, nil
		case d.SeenEdit == EditDigest(edit):
			return &restart{snapshot: now, actor: d.By}, nil
		}
	}
	return nil, &work.Refusal{
		Code: "issue_changed", Diff: work.Shorten(edit, 20000),
		Message: it.Ref() + " was edited after it was claimed; label it again for a new draft, or undo the edit",
	}
}

func (a *Approvals) rejectedAfterEdit(ctx context.Context, tx *db.Tx, it work.Item, request db.ApprovalRequest, next restart) error {
	if err := tx.SendDraftBack(ctx, it.ID, it.Attempt, sentBackText(request)); err != nil {
		return err
	}
	_, err := a.supersede(ctx, tx, it, next, request.DecidedBy, decisionSentence("The issue was edited, and its draft was", request))
	return err
}

// sentBackText tells the next draft why this one was not taken.
func sentBackText(request db.ApprovalRequest) string {
	return "A maintainer rejected it: " + request.Note
}

// Edit reads the issue again and returns how it differs from the item's snapshot, as a diff.
func (a *Approvals) Edit(ctx context.Context, it work.Item) (string, error) {
	issue, err := a.issue(ctx, it)
	if err != nil {
		return "", err
	}
	return editBetween(it.Snapshot, a.snapshotOf(issue, it)), nil
}

func editBetween(claimed, now work.Snapshot) string {
	return udiff.Unified("when claimed", "now", claimed.Text(), now.Text())
}

// EditDigest identifies an edit that a person was shown.
func EditDigest(edit string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(edit))) }

func (a *Approvals) issue(ctx context.Context, it work.Item) (github.Issue, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	issue, err := a.Hub.Of(it.Repo).Issue(ctx, it.Number)
	switch {
	case errors.Is(err, github.ErrGone) || err == nil && !issue.Open:
		return issue, work.Refuse("issue_closed", fmt.Sprintf(
			"%s was closed, moved or deleted; `factory cancel %d` ends its item", it.Ref(), it.ID))
	case err != nil:
		return issue, fmt.Errorf("%w (%w)", ErrUnverified, err)
	}
	return issue, nil
}

func (a *Approvals) snapshotOf(issue github.Issue, it work.Item) work.Snapshot {
	return work.Snapshot{Title: a.DB.Storable(issue.Title), Body: a.DB.Storable(issue.Body), Author: it.Snapshot.Author}
}

// Redraft replaces an item whose draft waits with a new cycle on the issue as it
// reads now, provided that this is the edit that the person has seen.
func (a *Approvals) Redraft(ctx context.Context, itemID int64, editDigest, by string) (fresh work.Item, err error) {
	it, err := a.DB.Item(ctx, itemID)
	if err != nil {
		return fresh, err
	}
	issue, err := a.issue(ctx, it)
	if err != nil {
		return fresh, err
	}
	snapshot := a.snapshotOf(issue, it)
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
		fresh, err = a.supersede(ctx, tx, it, restart{snapshot: snapshot, actor: by}, by, by+" asked for a draft of the edited issue.")
		return err
	})
	return fresh, err
}

func (a *Approvals) supersede(ctx context.Context, tx *db.Tx, it work.Item, next restart, by, why string) (work.Item, error) {
	if _, err := a.Items.Cancel(ctx, tx, it.ID, work.Reason{Code: "superseded", Message: why, Next: "Nothing: a new draft follows."}, by); err != nil {
		return work.Item{}, err
	}
	// It is as if the issue had been labelled again. But the label's time stays,
	// since the person vouches for the edit and not for later comments.
	fresh, _, err := a.Items.Create(ctx, tx, item.Trigger{
		Kind: it.Kind, RepoID: it.Repo.ID, Number: it.Number, Snapshot: next.snapshot, URL: it.URL,
		Actor: next.actor, At: it.TriggeredAt, Workflow: it.Workflow, Message: why,
	})
	return fresh, err
}
