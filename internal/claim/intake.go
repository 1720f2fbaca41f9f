package claim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

const (
	intakeFlow   = "intake"
	intakeNotice = "intake_failed"

	// intakeSkew allows for the database's clock being ahead of GitHub's.
	intakeSkew = 15 * time.Minute
)

// intakeKey names a submission's run and its notice, and marks its issue.
func intakeKey(s db.Submission) string { return "intake-" + s.Digest[:24] }

func (c *Claims) startIntake(ctx context.Context, tx *db.Tx, s db.Submission) error {
	_, err := flow.StartWith(ctx, c.Engine, tx, flow.RunSpec{Flow: intakeFlow, Key: intakeKey(s), Party: s.RepoID}, s.ID)
	return err
}

// intake creates a submission's issue, and then its item.
func (c *Claims) intake(r *flow.Run) (flow.Ending, error) {
	s, err := submissionOf(r.Context(), c.DB.Queries, r)
	if err != nil {
		return nil, err
	}
	if err := c.Pauses.Check(r.Context(), s.RepoID, pause.GitHub); err != nil {
		return nil, err
	}
	row, err := c.DB.GetRepository(r.Context(), s.RepoID)
	if err != nil {
		return nil, err
	}
	repo := c.Hub.Repo(row.ID, row.Name)
	issue, err := post.Once(r, "create-issue", post.Write[github.Issue]{
		Repo: repo,
		Look: func(ctx context.Context) (github.Issue, bool, error) { return findSubmitted(ctx, repo, s) },
		Send: func(ctx context.Context) (github.Issue, error) { return createSubmitted(ctx, repo, s) },
	})
	return c.admitSubmitted(s, issue), err
}

func submissionOf(ctx context.Context, queries *db.Queries, r *flow.Run) (db.Submission, error) {
	id, err := flow.Input[int64](r)
	if err != nil {
		return db.Submission{}, err
	}
	return queries.GetSubmission(ctx, id)
}

func findSubmitted(ctx context.Context, repo *github.Client, s db.Submission) (github.Issue, bool, error) {
	issues, err := repo.OwnIssues(ctx, s.CreatedAt.Add(-intakeSkew))
	if err != nil {
		return github.Issue{}, false, err
	}
	for _, issue := range issues {
		if kind, _, marked := markdown.ParseMarker(issue.Body); marked && kind == intakeKey(s) {
			return issue, true, nil
		}
	}
	return github.Issue{}, false, nil
}

// createSubmitted posts the text as it is: it is a person's, and the database has masked it.
func createSubmitted(ctx context.Context, repo *github.Client, s db.Submission) (github.Issue, error) {
	text := post.Blocks(s.Body, markdown.Defuse("_Submitted through factory by "+s.Actor+"._"))
	body := markdown.Fit(text, markdown.Marker(intakeKey(s), s.ID), "_This was cut to fit._")
	issue, err := repo.CreateIssue(ctx, github.NewIssue{Title: s.Title, Body: body})
	if errors.Is(err, github.ErrIssuesOff) {
		err = work.NewStop(work.Failed, work.AtStep, "issues_off", repo.FullName()+" has issues turned off.", "")
	}
	return issue, err
}

func (c *Claims) admitSubmitted(s db.Submission, issue github.Issue) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		it, created, err := c.Items.Create(ctx, tx, item.Trigger{
			Kind: work.Issue, RepoID: s.RepoID, Number: issue.Number, URL: issue.URL, Workflow: s.Workflow,
			Snapshot: issue.Snapshot(),
			Actor:    s.Actor, At: issue.CreatedAt, Message: fmt.Sprintf("Submitted by %s.", s.Actor),
		})
		switch {
		case err != nil:
		case !created: // someone was quicker with the label
			var active db.Item
			active, err = tx.LatestItem(ctx, s.RepoID, issue.Number, work.Issue)
			it = active.Work()
		case s.Direct:
			err = c.Items.SkipDrafting(ctx, tx, it, work.Draft{Summary: s.Title, Markdown: s.Body})
		}
		if err != nil {
			return err
		}
		if err := tx.FinishSubmission(ctx, s.ID, &it.ID, ""); err != nil {
			return err
		}
		return c.Notifier.Clear(ctx, tx, intakeNotice, intakeKey(s), "")
	}
}

// intakeFailed raises a notice, since the submitter may have been told that the issue is queued.
func (c *Claims) intakeFailed(r *flow.Run, failure *flow.Failure) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		s, err := submissionOf(ctx, tx.Queries, r)
		if err != nil {
			return err
		}
		remedy := " Mend that, and submit it again with the same key."
		if s.Scheduled {
			remedy = " Mend that. It is tried again when the schedule next fires."
		}
		why := work.Sentence(work.Line(failure.Message)) + remedy
		if err := tx.FinishSubmission(ctx, s.ID, nil, why); err != nil {
			return err
		}
		return c.Notifier.Raise(ctx, tx, notify.Notice{
			Code: intakeNotice, Subject: intakeKey(s), RepoID: s.RepoID, Message: why,
			Title: fmt.Sprintf("The issue %q from %s was not created", work.Shorten(s.Title, 60), s.Actor),
		})
	}
}
