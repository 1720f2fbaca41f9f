package watch

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// recordReading confirms a reading that began a second or more after its update was first seen.
// GitHub's times are whole seconds, so until then more can happen without changing the time.
func recordReading(row *db.PullRequest, seen pullReading, now time.Time) {
	if !seen.Pull.UpdatedAt.Equal(row.ReadAt) {
		row.ReadAt, row.ReadSince = seen.Pull.UpdatedAt, now
	}
	row.Confirmed = row.Nudges == seen.Nudges && seen.Began.Sub(row.ReadSince) >= time.Second
	row.EventsSeen = seen.Events
}

func recordHead(ctx context.Context, tx *db.Tx, row *db.PullRequest, seen pullReading, past history, now time.Time) error {
	pull, reopened := seen.Pull, row.State != work.PullOpen
	row.State, row.ClosedAt = work.PullOpen, nil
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
	row.RequiredChecks = seen.Needs.Checks
	if row.IssueItemID == nil {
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
	state, what := work.PullClosed, "closed without a merge"
	if pull.Merged {
		state, what = work.PullMerged, "merged"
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
