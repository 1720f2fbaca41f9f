package watch

import (
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// history is the items on a pull request, oldest first.
type history []db.PullItemsRow

func (h history) last() (last db.PullItemsRow) {
	if len(h) > 0 {
		last = h[len(h)-1]
	}
	return last
}

// made reports whether an item made the commit.
func (h history) made(sha string) bool {
	return slices.ContainsFunc(h, func(it db.PullItemsRow) bool { return it.CommitSHA == sha })
}

// pushUnseen reports whether GitHub has yet to show what the last item pushed.
func (h history) pushUnseen(row *db.PullRequest, now time.Time) bool {
	last := h.last()
	return last.Status == work.RereviewRequested && last.HeadSHA == row.HeadSHA && row.OwnPushSHA != last.CommitSHA &&
		now.Sub(last.UpdatedAt) < time.Minute
}

// label is the newest review that a person asked for, or 0.
func (h history) label() int64 {
	for _, it := range slices.Backward(h) {
		if it.Kind == work.PRReview && it.Cause == "" && it.Status != work.Cancelled {
			return it.ID
		}
	}
	return 0
}

func (h history) facts(row *db.PullRequest, pull github.Pull, latest db.LatestReviewRow, now time.Time) facts {
	label, last := h.label(), h.last()
	f := facts{
		Own: row.IssueItemID != nil, Fork: pull.Fork,
		OwnPush: row.HeadSHA == row.OwnPushSHA, HeadAge: now.Sub(row.HeadSeenAt),
		Labelled: label != 0, Reviewed: latest.HeadSHA == row.HeadSHA, Unread: len(latest.Unread), Musts: latest.OpenMust,
		Asked: row.FeedbackID != 0, CI: ciState(row.CI), Checks: row.CIChecks, Mergeable: pull.Mergeable,
		Tried:  map[work.Cause]bool{},
		Rounds: map[work.Cause]int{work.Feedback: row.FixRounds, work.FailedCI: row.CIRounds, work.Conflict: row.ConflictRounds},
	}
	if row.Conflicting {
		f.Mergeable = github.MergeConflicting
	}
	// A person who cancels an item does not want the next one started in its place.
	if last.Status.Stopped() || last.ReasonCode == "cancelled" {
		f.Halted = f.OwnPush || last.HeadSHA == row.HeadSHA || last.HeadSHA == "" && h.sawHead(row)
		f.Spent = last.ReasonCode == "budget_spent"
	}
	for _, it := range h {
		cause := work.Cause(it.Cause)
		f.Busy = f.Busy || it.Status.Active()
		if cause == work.NewCommits && it.ID > label {
			f.Rereviews++
		}
		if it.HeadSHA == row.HeadSHA && (cause != work.Feedback || it.FeedbackID == row.FeedbackID) {
			f.Tried[cause] = true
		}
	}
	return f
}

// sawHead reports whether the head was there when the last item ended. A
// labelled item can end before its pull request is first read.
func (h history) sawHead(row *db.PullRequest) bool {
	return row.HeadSeenAt.Before(h.last().UpdatedAt) || row.HeadSeenAt.Sub(row.CreatedAt) < time.Minute && row.ReviewedSHA == ""
}
