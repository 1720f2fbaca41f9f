package watch

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

const stuckNotice = "pull_request_stuck"

// startItem creates the next item as a follow-up of the one that began the work, whose budget it shares.
// The first review of a dependency update follows up nothing.
func (pr pullRun) startItem(ctx context.Context, tx *db.Tx, row *db.PullRequest, pull github.Pull, past history, next action) (err error) {
	parentID := past.labelledReview()
	if row.IssueItemID != nil {
		parentID = *row.IssueItemID
	} else if row.Bot != "" {
		parentID = past.leader()
	}
	var parent work.Item
	if parentID != 0 {
		if parent, err = tx.Item(ctx, parentID); err != nil {
			return err
		}
	}
	// Someone else's text counts only as it was when it was labelled.
	snapshot := parent.Snapshot
	if carried(row) {
		snapshot = work.Snapshot{Title: pull.Title, Body: pull.Body, Author: pull.Author.Login}
	}
	it, created, err := pr.Items.Create(ctx, tx, item.Trigger{
		Kind: next.Cause.Kind(), RepoID: pr.RepoID, Number: pr.Number, Snapshot: snapshot, URL: pull.URL,
		Actor: parent.Actor, At: pull.UpdatedAt, ParentID: parent.ID, Message: next.Why,
	})
	if err != nil || !created { // a label came between, and its item makes the row due again
		return err
	}
	followUp := db.InsertFollowUpParams{ItemID: it.ID, RepoID: pr.RepoID, Number: pr.Number, Cause: string(next.Cause), HeadSHA: row.HeadSHA}
	switch next.Cause {
	case work.Feedback:
		row.FixRounds, followUp.FeedbackID = row.FixRounds+1, row.FeedbackID
		if !past.tried(row.RequestID) {
			followUp.RequestID = row.RequestID
		}
	case work.FailedCI:
		row.CIRounds++
	case work.Conflict:
		row.ConflictRounds++
	}
	// Counting the event of the item's creation keeps it from making the row due.
	row.EventsSeen++
	return tx.InsertFollowUp(ctx, followUp)
}

// tellIfStuck keeps a notice standing for as long as the pull request is stuck for one reason.
func (pr pullRun) tellIfStuck(ctx context.Context, tx *db.Tx, row *db.PullRequest, next action) error {
	var blocker work.Blocker
	if next.Verb == stuck {
		blocker = next.Blockers[0]
	}
	if row.Stuck == string(blocker.Code) {
		return nil
	}
	subject := pr.key(pullFlow)
	if err := pr.Notifier.Clear(ctx, tx, stuckNotice, subject, ""); err != nil {
		return err
	}
	row.Stuck = string(blocker.Code)
	if next.Verb != stuck {
		return nil
	}
	what := "needs a person"
	if row.Announced != "" {
		what, row.Announced = "is no longer ready, and needs a person", ""
	}
	if err := pr.remark(ctx, tx, row, what+". "+blocker.Why()); err != nil {
		return err
	}
	return pr.Notifier.Raise(ctx, tx, notify.Notice{
		Code: stuckNotice, Subject: subject, RepoID: pr.RepoID, URL: row.URL,
		Title: pr.headline(row, what), Message: blocker.Why(), Next: blocker.Next(),
	})
}

// remark writes in the timeline of the issue that the pull request came from, if there is one.
func (pr pullRun) remark(ctx context.Context, tx *db.Tx, row *db.PullRequest, text string) error {
	if row.IssueItemID == nil {
		return nil
	}
	return pr.Items.Remark(ctx, tx, *row.IssueItemID, fmt.Sprintf("Pull request #%d %s", pr.Number, text))
}

// tell sends news of a carried pull request, and pings the person whose label began the work, if any did.
func (pr pullRun) tell(ctx context.Context, tx *db.Tx, row *db.PullRequest, what string, message notify.Message) error {
	leader, err := pr.leader(ctx, tx, row)
	if err != nil {
		return err
	}
	if err := pr.remark(ctx, tx, row, what+". "+message.Text); err != nil {
		return err
	}
	message.Title, message.URL, message.Ping, message.ItemID = pr.headline(row, what), row.URL, leader.Actor, leader.ID
	return pr.Notifier.Send(ctx, tx, message)
}

// leader is the item that speaks for a carried pull request.
func (pr pullRun) leader(ctx context.Context, tx *db.Tx, row *db.PullRequest) (work.Item, error) {
	if row.IssueItemID != nil {
		return tx.Item(ctx, *row.IssueItemID)
	}
	found, err := tx.LeadingItemOfPull(ctx, pr.RepoID, pr.Number)
	return found.Work(), err
}
