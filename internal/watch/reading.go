package watch

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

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
	CI ciVerdict `json:"ci"`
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
	left := talk.Open()
	seen.FeedbackID, seen.RequestID, seen.Dismissed = left.NewestRequest(), left.NewestRequestByPerson(), left.Dismissed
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
