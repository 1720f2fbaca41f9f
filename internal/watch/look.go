package watch

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// look reads a pull request and does what comes next.
func (w *Watcher) look(r *flow.Run) (flow.Ending, error) {
	pr, err := w.begin(r)
	if err != nil {
		return nil, err
	}
	seen, err := flow.Step(r, "read", pr.read)
	if err != nil {
		return nil, err
	}
	newlyReady, err := flow.Commit(r, "act", func(ctx context.Context, tx *db.Tx) (newlyReady bool, err error) {
		err = pr.update(ctx, tx, func(row *db.PullRequest, now time.Time) (err error) {
			newlyReady, err = pr.act(ctx, tx, row, seen, now)
			return err
		})
		return newlyReady, err
	})
	if err != nil || !newlyReady {
		return nil, err
	}
	var asked, refused []string
	if !seen.Told {
		asked, refused, err = post.AskForReviews(r, pr.client, pr.Number, seen.Pull.Author.Login, r.Config.Review.Reviewers)
	}
	return pr.announceReady(asked, refused), err
}

// act records a reading and takes the next action. It reports whether people
// have yet to be told that the pull request is ready.
func (pr pullRun) act(ctx context.Context, tx *db.Tx, row *db.PullRequest, seen pullReading, now time.Time) (bool, error) {
	// In this order, an item that moves meanwhile shows in the count.
	past, err := tx.PullItems(ctx, pr.RepoID, pr.Number)
	if err != nil {
		return false, err
	}
	events, err := tx.CountPullEvents(ctx, pr.RepoID, pr.Number)
	if err != nil || events != seen.Events { // the reading may be from before a push; the row stays due
		return false, err
	}
	pull := seen.Pull
	recordReading(row, seen, now)
	row.Title, row.URL, row.BaseBranch, row.FeedbackID, row.RequestID = pull.Title, pull.URL, pull.BaseRef, seen.FeedbackID, seen.RequestID

	var next action
	if pull.Open {
		next, err = pr.advance(ctx, tx, row, seen, history(past), now)
	} else {
		err = pr.recordEnd(ctx, tx, row, pull, now)
	}
	if err == nil {
		err = recordOutcome(ctx, tx, row, seen, past)
	}
	row.DueAt = dueAfter(row, seen, next, now)
	return next.Verb == ready && row.Announced != string(row.Readiness.State), err
}

// dueAfter is when to look at the pull request again. It is nil if something else will notice a change.
func dueAfter(row *db.PullRequest, seen pullReading, next action, now time.Time) *time.Time {
	switch {
	case !row.Confirmed:
		return new(now.Add(time.Second))
	case next.Again > 0:
		return new(now.Add(next.Again))
	case next.Verb == ready && !seen.CI.Excused: // a recheck notices a change, unless a red check hides it
		return nil
	case seen.Pull.Open && carried(row): // nothing announces that a thread was resolved
		return nextLook(row.HeadSeenAt, now)
	}
	return nil
}

// advance decides what an open pull request needs next, and starts that.
func (pr pullRun) advance(ctx context.Context, tx *db.Tx, row *db.PullRequest, seen pullReading, past history, now time.Time) (action, error) {
	for _, finding := range seen.Dismissed {
		if err := tx.UpdateFinding(ctx, work.FindingDismissed, finding.Severity, finding.ID); err != nil {
			return action{}, err
		}
	}
	recordBot(row, seen)
	if err := recordHead(ctx, tx, row, seen, past, now); err != nil {
		return action{}, err
	}
	latest, err := tx.LatestReview(ctx, pr.RepoID, pr.Number)
	if err != nil && !db.Missing(err) {
		return action{}, err
	}
	row.ReviewedSHA = latest.HeadSHA
	known := past.facts(row, seen, latest, now)
	if known.PausedBy, err = tx.PausedBy(ctx, pr.RepoID, pr.Number); err != nil {
		return action{}, err
	}
	next := decide(known, pr.r.Config)
	if next.Verb == start && row.Bot != "" {
		if next, err = pr.inTurn(ctx, tx, next, now); err != nil {
			return next, err
		}
	}
	switch {
	case past.pushUnseen(row, now):
		next = waitFor(work.AtWork)
		next.Again = 2 * time.Second
	case !carried(row):
	case ciState(row.CI).clear() && seen.CI.State == "": // CI settled during this look
		next.Again = time.Second
	case seen.Pull.Mergeable == github.MergeUnknown && !row.Conflicting, next.Unsure:
		// GitHub works out mergeability only once it is asked, so the answer is worth coming back for.
		next.Again = min(max(now.Sub(row.HeadSeenAt)/60, time.Second), time.Minute)
	case row.UpdateOf == row.HeadSHA && row.UpdateUntil != nil && now.Before(*row.UpdateUntil):
		next.Again = row.UpdateUntil.Sub(now)
	}
	if err := pr.recordReadiness(ctx, tx, row, seen, next); err != nil {
		return next, err
	}
	switch next.Verb {
	case start:
		err = pr.startItem(ctx, tx, row, seen.Pull, past, next)
	case update:
		err = pr.startUpdate(ctx, tx, row, next)
	}
	return next, err
}

// lookFailed leaves a pull request that cannot be read alone for a while.
func (pr pullRun) lookFailed(failure *flow.Failure) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		return pr.update(ctx, tx, func(row *db.PullRequest, now time.Time) (err error) {
			next := stuckOn(work.Blocker{Code: work.Unreadable, Names: []string{work.Sentence(failure.Message)}})
			row.Readiness, row.Ready = work.ReadinessOf(next.Blockers...), false
			row.DueAt, row.Standing = nextLook(row.HeadSeenAt, now), "It cannot be read."
			if row.EventsSeen, err = tx.CountPullEvents(ctx, pr.RepoID, pr.Number); err != nil {
				return err
			}
			return pr.tellIfStuck(ctx, tx, row, next)
		})
	}
}
