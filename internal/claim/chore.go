package claim

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

const closeChoreFlow = "close-chore"

// FileChore is one firing of a workflow's schedule. It queues an issue, unless the last one's work is open.
func (c *Claims) FileChore(r *flow.Run, repo work.Repo, chore config.Chore) error {
	s := Submission{
		Key: "schedule-" + rand.Text(), Repo: repo, Title: chore.Title, Body: chore.Body, Workflow: chore.Workflow,
		By: "the schedule " + chore.Name(), scheduled: true,
	}
	if err := c.checkWorkflow(r.Context(), r.Config, s); err != nil {
		return err
	}
	_, err := flow.Commit(r, "file", func(ctx context.Context, tx *db.Tx) (string, error) {
		skip, err := c.queueChore(ctx, tx, s)
		if err != nil {
			return "", err
		}
		return skip, tx.SetLastSkip(ctx, chore.Name(), skip)
	})
	return err
}

// queueChore queues a chore's issue, or says why it is skipped.
func (c *Claims) queueChore(ctx context.Context, tx *db.Tx, s Submission) (skip string, err error) {
	last, err := tx.LastChore(ctx, s.Repo.ID, s.Workflow)
	switch {
	case db.Missing(err):
	case err != nil:
		return "", err
	case last.Failure != "": // GitHub may have made its issue all the same, so it is that one that is tried again
		s.Key = last.Key
	default:
		if skip, err := openWork(ctx, tx, last); err != nil || skip != "" {
			return skip, err
		}
	}
	row, err := tx.OpenSubmission(ctx, s.row())
	if err != nil {
		return "", err
	}
	return "", c.startIntake(ctx, tx, row)
}

// openWork says what is still open of the work on a chore's issue and its parts. It is empty if nothing is.
func openWork(ctx context.Context, tx *db.Tx, s db.Submission) (string, error) {
	if s.ItemID == nil {
		return "the last issue is still being filed", nil
	}
	first, err := tx.Item(ctx, *s.ItemID)
	if err != nil {
		return "", err
	}
	parts, err := tx.PartsOfIssue(ctx, s.RepoID, first.Number)
	if err != nil {
		return "", err
	}
	for _, number := range append([]int{first.Number}, parts...) {
		if open, err := openWorkOn(ctx, tx, s.RepoID, number); err != nil || open != "" {
			return open, err
		}
	}
	return "", nil
}

func openWorkOn(ctx context.Context, tx *db.Tx, repoID int64, number int) (string, error) {
	row, err := tx.LatestItem(ctx, repoID, number, work.Issue)
	switch latest := row.Work(); {
	case db.Missing(err): // it ended so long ago that it has been deleted
		return "", nil
	case err != nil:
		return "", err
	case latest.Status.Active():
		return "the work on " + latest.Ref() + " is under way", nil
	case latest.Status.Stopped() && row.Dismissal == nil:
		return "the work on " + latest.Ref() + " has stopped, and needs a person", nil
	}
	if open, err := tx.HasOpenPull(ctx, repoID, number); err != nil || !open {
		return "", err
	}
	return "the pull request for " + row.Work().Ref() + " is open", nil
}

// CloseChores has the scheduled issues closed whose workflow has ended without a pull request.
// It comes after the item's end, since closing an issue cancels the work on it.
func (c *Claims) CloseChores(ctx context.Context) error {
	ended, err := c.DB.ChoresToClose(ctx)
	if err != nil {
		return err
	}
	for _, chore := range ended {
		err := c.DB.Tx(ctx, func(tx *db.Tx) error {
			if first, err := tx.BeginClosingChore(ctx, chore.ID); err != nil || first == 0 {
				return err
			}
			spec := flow.RunSpec{Flow: closeChoreFlow, Key: fmt.Sprint(closeChoreFlow, "-", chore.ID), Party: chore.RepoID}
			_, err := flow.StartWith(ctx, c.Engine, tx, spec, chore.ItemID)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Claims) closeChore(r *flow.Run) (flow.Ending, error) {
	id, err := flow.Input[int64](r)
	if err != nil {
		return nil, err
	}
	it, err := c.DB.Item(r.Context(), id)
	if err != nil {
		return nil, err
	}
	if err := c.Pauses.Check(r.Context(), it.Repo.ID, pause.GitHub); err != nil {
		return nil, err
	}
	text := it.Reason.Message + " That ends this scheduled issue, so it is closed."
	return nil, c.Poster.CloseWith(r, it, "chore-done", markdown.Defuse(text))
}
