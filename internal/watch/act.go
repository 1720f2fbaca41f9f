package watch

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const stuckNotice = "pull_request_stuck"

// startItem follows up the issue or the label that began the work, and so spends its budget.
func (pr pullRun) startItem(ctx context.Context, tx *db.Tx, row *db.PullRequest, pull github.Pull, past history, next action) error {
	parentID := past.label()
	if row.IssueItemID != nil {
		parentID = *row.IssueItemID
	}
	parent, err := tx.Item(ctx, parentID)
	if err != nil {
		return err
	}
	// Someone else's text counts only as it was when it was labelled.
	snapshot := parent.Snapshot
	if row.IssueItemID != nil {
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
	case work.FailedCI:
		row.CIRounds++
	case work.Conflict:
		row.ConflictRounds++
	}
	// The event of its creation is no news.
	row.EventsSeen, row.Standing = row.EventsSeen+1, next.Why+" factory is at work on it."
	return tx.InsertFollowUp(ctx, followUp)
}

// tellIfStuck keeps a notice standing for as long as the pull request is stuck for one reason.
func (pr pullRun) tellIfStuck(ctx context.Context, tx *db.Tx, row *db.PullRequest, next action) error {
	if row.Stuck == next.Code {
		return nil
	}
	subject := pr.key(pullFlow)
	if err := pr.Notifier.Clear(ctx, tx, stuckNotice, subject, ""); err != nil {
		return err
	}
	if row.Stuck = next.Code; next.Verb != stuck {
		return nil
	}
	if err := pr.remark(ctx, tx, row, "needs a person. "+next.Why); err != nil {
		return err
	}
	return pr.Notifier.Raise(ctx, tx, notify.Notice{
		Code: stuckNotice, Subject: subject, RepoID: pr.RepoID, URL: row.URL,
		Title: pr.headline(row, "needs a person"), Message: next.Why, Next: next.Next,
	})
}

// remark writes in the timeline of the issue that the pull request came from, if there is one.
func (pr pullRun) remark(ctx context.Context, tx *db.Tx, row *db.PullRequest, text string) error {
	if row.IssueItemID == nil {
		return nil
	}
	return pr.Items.Remark(ctx, tx, *row.IssueItemID, fmt.Sprintf("Pull request #%d %s", pr.Number, text))
}

// tell sends news of one of factory's pull requests to the person who labelled its issue.
func (pr pullRun) tell(ctx context.Context, tx *db.Tx, row *db.PullRequest, what string, message notify.Message) error {
	issue, err := tx.Item(ctx, db.Or0(row.IssueItemID))
	if err != nil {
		return err
	}
	if err := pr.remark(ctx, tx, row, what+". "+message.Text); err != nil {
		return err
	}
	message.Title, message.URL, message.Ping, message.ItemID = pr.headline(row, what), row.URL, issue.Actor, issue.ID
	return pr.Notifier.Send(ctx, tx, message)
}

func (pr pullRun) announceReady(pull github.Pull, asked, refused []string) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		return pr.update(ctx, tx, func(row *db.PullRequest, now time.Time) error {
			row.ReadyAt = &now
			text := "CI is green"
			if ciState(row.CI) == ciNone {
				text = "It has no CI checks"
			}
			if row.ReviewedSHA == row.HeadSHA {
				text += ", the review left nothing that must be fixed,"
			}
			text += " and there is no conflict."
			verdict, err := tx.VerdictOnHead(ctx, pr.RepoID, pr.Number, row.HeadSHA)
			if err != nil && !db.Missing(err) {
				return err
			}
			if len(asked) > 0 {
				text += " Asked for a review: " + strings.Join(asked, ", ") + "."
			}
			if len(refused) > 0 {
				text += " GitHub would not ask " + strings.Join(refused, ", ") + "; check `review.reviewers`."
			}
			text = post.Blocks(text, post.Caveats("factory's own checks leave this open:", verdict))
			next := "Read it and merge it: "
			if pull.Draft {
				next = "Read it, take it out of draft and merge it: "
			}
			return pr.tell(ctx, tx, row, "is ready to merge", notify.Message{Event: notify.Ready, Tone: notify.Good, Text: text, Next: next + row.URL})
		})
	}
}
