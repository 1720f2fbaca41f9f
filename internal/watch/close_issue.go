package watch

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// GitHub closes an issue only for a merge into the default branch. This flow does it for the others.
const (
	closingFlow   = "close-issue"
	closingNotice = "issue_not_closed"
)

// merge is a pull request of factory's that was merged.
type merge struct {
	IssueItemID int64  `json:"issue_item_id"`
	Number      int    `json:"number"`
	Base        string `json:"base"`
}

func (m merge) key() string { return fmt.Sprintf("%s-%d", closingFlow, m.IssueItemID) }

// startClosing leaves the issue open if a person took the closing keyword out of the description.
func (w *Watcher) startClosing(ctx context.Context, tx *db.Tx, issueItemID int64, pull github.Pull) error {
	it, err := tx.Item(ctx, issueItemID)
	if err != nil || !pull.Merged || !markdown.Closes(pull.Body, it.Number) {
		return err
	}
	m := merge{IssueItemID: issueItemID, Number: pull.Number, Base: pull.BaseRef}
	_, err = flow.StartWith(ctx, w.Engine, tx, flow.RunSpec{Flow: closingFlow, Key: m.key()}, m)
	return err
}

func (w *Watcher) closeIssue(r *flow.Run) (flow.Ending, error) {
	m, err := flow.Input[merge](r)
	if err != nil {
		return nil, err
	}
	it, err := w.DB.Item(r.Context(), m.IssueItemID)
	if err != nil {
		return nil, err
	}
	if err := w.Pauses.Check(r.Context(), it.Repo.ID, pause.GitHub); err != nil {
		return nil, err
	}
	needed, err := flow.Step(r, "read", func(ctx context.Context) (bool, error) {
		repo, err := w.Hub.Of(it.Repo).Info(ctx)
		return repo.DefaultBranch != m.Base, err
	})
	if err != nil || !needed {
		return nil, err
	}
	return nil, w.Poster.CloseIssue(r, it, m.Number, m.Base)
}

func (w *Watcher) closingFailed(r *flow.Run, failure *flow.Failure) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		m, err := flow.Input[merge](r)
		if err != nil {
			return err
		}
		it, err := tx.Item(ctx, m.IssueItemID)
		if db.Missing(err) {
			return nil
		}
		if err != nil {
			return err
		}
		return w.Notifier.Raise(ctx, tx, notify.Notice{
			Code: closingNotice, Subject: m.key(), RepoID: it.Repo.ID, URL: it.URL,
			Title:   fmt.Sprintf("%s is still open, though #%d was merged", it.Ref(), m.Number),
			Message: work.Sentence(failure.Message), Next: "Close it by hand.",
		})
	}
}
