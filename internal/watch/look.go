package watch

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// The states of a pull request.
const (
	open   = "open"
	merged = "merged"
	closed = "closed"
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

// pullReading is a reading of GitHub, with how the row stood just before it.
type pullReading struct {
	Began      time.Time            `json:"began"` // by the database's clock
	Nudges     int                  `json:"nudges"`
	Events     int                  `json:"events"`
	Pull       github.Pull          `json:"pull"`
	FeedbackID int64                `json:"feedback_id"`
	Dismissed  []db.PullFindingsRow `json:"dismissed"`

	RequestID int64               `json:"request_id"`
	Told      bool                `json:"told"` // it has been ready before, so its reviewers have been asked
	Needs     github.Requirements `json:"needs"`
	// CI is read afresh whenever the row has it clear, since ready is never said on an old reading.
	CI verdict `json:"ci"`
	// AllChecks is GitHub's summary, which is read only if checks that factory does not judge may be in the way.
	AllChecks github.CheckState `json:"all_checks"`

	Bot      string `json:"bot,omitempty"`       // its author, if it is a dependency update
	ChangeID string `json:"change_id,omitempty"` // of such a one's head
}

func (pr pullRun) read(ctx context.Context) (seen pullReading, err error) {
	row, err := pr.DB.GetPull(ctx, pr.RepoID, pr.Number)
	if err != nil {
		return seen, err
	}
	seen.Nudges, seen.FeedbackID, seen.RequestID, seen.Told = row.Nudges, row.FeedbackID, row.RequestID, row.ReadyAt != nil
	if seen.Began, err = pr.DB.Now(ctx); err != nil {
		return seen, err
	}
	if seen.Events, err = pr.DB.CountPullEvents(ctx, pr.RepoID, pr.Number); err != nil {
		return seen, err
	}
	if seen.Pull, err = pr.client.Pull(ctx, pr.Number); err != nil || !seen.Pull.Open {
		return seen, err
	}
	if row.IssueItemID == nil {
		if err := pr.readDependency(ctx, row, &seen); err != nil || seen.Bot == "" {
			return seen, err
		}
	}
	if err := pr.readMerging(ctx, row, &seen); err != nil {
		return seen, err
	}
	// Resolving a thread leaves the update time as it is, and may be what a stuck pull request waits for.
	if row.Confirmed && seen.Pull.UpdatedAt.Equal(row.ReadAt) && seen.Events == row.EventsSeen && row.Stuck == "" {
		return seen, nil
	}
	talk, err := brief.In(pr.DB, pr.client, pr.r.Config).Pull(ctx, pr.Number)
	open := talk.Open()
	seen.FeedbackID, seen.RequestID, seen.Dismissed = open.NewestRequest(), open.NewestRequestByPerson(), open.Dismissed
	return seen, err
}

// readMerging adds to a reading what bears on the merge.
func (pr pullRun) readMerging(ctx context.Context, row db.PullRequest, seen *pullReading) (err error) {
	pull := seen.Pull
	if seen.Needs, err = pr.client.Requirements(ctx, pull); err != nil || row.CISHA != pull.HeadSHA || !ciState(row.CI).clear() {
		return err
	}
	if seen.CI, err = pr.readChecks(ctx, pull.HeadSHA, seen.Needs.Checks, seen.Began.Sub(row.CISince)); err != nil {
		return err
	}
	if seen.CI.Partial && pull.MergeState != github.StateClean || seen.CI.Excused && pull.MergeState == github.StateBlocked {
		summaries, err := pr.Hub.PullSummaries(ctx, []github.PullRef{{Repo: pr.client, Number: pr.Number}})
		if err != nil {
			return err
		}
		seen.AllChecks = summaries[0].Head.Checks
	}
	return nil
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
	switch {
	case !row.Confirmed:
		row.DueAt = new(now.Add(time.Second))
	case next.Again > 0:
		row.DueAt = new(now.Add(next.Again))
	case next.Verb == ready && !seen.CI.Excused: // a recheck notices a change, unless a red check hides it
		row.DueAt = nil
	case pull.Open && carried(row): // a thread is resolved unannounced
		row.DueAt = nextLook(row.HeadSeenAt, now)
	default:
		row.DueAt = nil
	}
	return next.Verb == ready && row.Announced != string(row.Readiness.State), err
}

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
	if next.Verb == start {
		return next, pr.startItem(ctx, tx, row, seen.Pull, past, next)
	}
	if next.Verb == update {
		return next, pr.startUpdate(ctx, tx, row, next)
	}
	return next, nil
}

// recordReading confirms an update once its second is over. Update times are whole
// seconds, so until then more can happen without changing the time.
func recordReading(row *db.PullRequest, seen pullReading, now time.Time) {
	if !seen.Pull.UpdatedAt.Equal(row.ReadAt) {
		row.ReadAt, row.ReadSince = seen.Pull.UpdatedAt, now
	}
	row.Confirmed = row.Nudges == seen.Nudges && seen.Began.Sub(row.ReadSince) >= time.Second
	row.EventsSeen = seen.Events
}

func recordHead(ctx context.Context, tx *db.Tx, row *db.PullRequest, seen pullReading, past history, now time.Time) error {
	pull, reopened := seen.Pull, row.State != open
	row.State, row.ClosedAt = open, nil
	if row.HeadSHA != pull.HeadSHA {
		switch {
		case row.UpdateOf == row.HeadSHA && seen.Needs.UpdateOf == row.HeadSHA && row.HeadSHA != "":
			row.UpdatedFrom, row.OwnPushSHA = append(row.UpdatedFrom, row.HeadSHA), pull.HeadSHA
		case seen.ChangeID != "" && seen.ChangeID == row.ChangeID:
			row.UpdatedFrom = append(row.UpdatedFrom, row.HeadSHA)
		default:
			row.UpdatedFrom = nil
		}
		row.HeadSHA, row.HeadSeenAt, row.Conflicting = pull.HeadSHA, now, false
	}
	row.ChangeID = seen.ChangeID
	if pull.Mergeable != github.MergeUnknown {
		row.Conflicting = pull.Mergeable == github.MergeConflicting
	}
	// A commit is stored before it is pushed, so factory knows its own whenever it sees one.
	if past.made(pull.HeadSHA) {
		row.OwnPushSHA = pull.HeadSHA
	}
	if !carried(row) {
		return nil
	}
	if row.CISHA != pull.HeadSHA || reopened {
		awaitCI(row, pull.HeadSHA, now)
	} else if !slices.Equal(row.RequiredChecks, seen.Needs.Checks) || seen.CI.State != "" && seen.CI.State != ciState(row.CI) {
		row.CIDueAt = &now
	}
	if row.RequiredChecks = seen.Needs.Checks; row.IssueItemID == nil {
		return nil
	}
	first, err := tx.GetCommit(ctx, *row.IssueItemID)
	if db.Missing(err) {
		return nil
	}
	if first.SHA == pull.HeadSHA {
		row.OwnPushSHA = pull.HeadSHA
	}
	return err
}

func (pr pullRun) recordEnd(ctx context.Context, tx *db.Tx, row *db.PullRequest, pull github.Pull, now time.Time) error {
	state, what := closed, "closed without a merge"
	if pull.Merged {
		state, what = merged, "merged"
	}
	if row.State == state {
		return nil
	}
	row.State, row.Standing, row.ClosedAt, row.CIDueAt = state, "It was "+what+".", &pull.ClosedAt, nil
	row.Readiness, row.Ready = work.Readiness{}, false
	if pull.Merged {
		row.MergedAt = &pull.ClosedAt
	}
	if err := pr.tellIfStuck(ctx, tx, row, action{}); err != nil || row.IssueItemID == nil {
		return err
	}
	if pull.MergeCommit != "" {
		awaitCI(row, pull.MergeCommit, now)
	}
	if err := pr.startClosing(ctx, tx, *row.IssueItemID, pull); err != nil {
		return err
	}
	return pr.remark(ctx, tx, row, "was "+what+".")
}

// lookFailed leaves a pull request that cannot be read alone for a while.
func (w *Watcher) lookFailed(r *flow.Run, failure *flow.Failure) flow.Ending {
	pr, err := w.begin(r)
	if err != nil && !flow.IsWait(err) {
		return nil
	}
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
