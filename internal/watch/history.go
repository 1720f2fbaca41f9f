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

// labelledReview is the newest review that a person asked for, or 0.
func (h history) labelledReview() int64 {
	for _, it := range slices.Backward(h) {
		if it.Kind == work.PRReview && it.Cause == "" && it.Status != work.Cancelled {
			return it.ID
		}
	}
	return 0
}

// leader is the newest item that follows up no other, or 0.
func (h history) leader() int64 {
	for _, it := range slices.Backward(h) {
		if it.Leads {
			return it.ID
		}
	}
	return 0
}

// tried reports whether a fix has been started for a person's request.
func (h history) tried(request int64) bool {
	return slices.ContainsFunc(h, func(it db.PullItemsRow) bool { return it.RequestID == request })
}

// sameChange reports whether a commit is the head, or led to it by updates of the branch or a bot's rebases alone.
func sameChange(row *db.PullRequest, sha string) bool {
	return sha == row.HeadSHA || slices.Contains(row.UpdatedFrom, sha)
}

// repaired reports whether the head holds a change that factory pushed.
func (h history) repaired(row *db.PullRequest) bool {
	return h.made(row.HeadSHA) || slices.ContainsFunc(row.UpdatedFrom, h.made)
}

func (h history) facts(row *db.PullRequest, seen pullReading, latest db.LatestReviewRow, now time.Time) facts {
	label, last, pull := h.labelledReview(), h.last(), seen.Pull
	f := facts{
		Own: row.IssueItemID != nil, Fork: pull.Fork, Bot: row.Bot, Repaired: h.repaired(row),
		OwnPush: row.HeadSHA == row.OwnPushSHA, HeadAge: now.Sub(row.HeadSeenAt),
		Labelled: label != 0, Reviewed: sameChange(row, latest.HeadSHA), Unread: len(latest.Unread), Musts: latest.OpenMust,
		Asked: row.FeedbackID != 0, ByPerson: row.RequestID != 0 && !h.tried(row.RequestID),
		CI: ciState(row.CI), Checks: row.CIChecks, Mergeable: pull.Mergeable,
		MergeState: pull.MergeState, Needs: seen.Needs, Draft: pull.Draft, Reasked: reasked(pull, seen.Needs.ChangesAsked),
		WasBlocked: row.Stuck == string(work.BlockedByGitHub) ||
			len(row.Readiness.Blockers) > 0 && row.Readiness.Blockers[0].Code == work.BlockedByGitHub,
		Unseen: unseen{Partial: seen.CI.Partial, Excused: seen.CI.Excused, Required: seen.CI.NotSeen, All: seen.AllChecks},
		Tried:  map[work.Cause]bool{},
		Rounds: map[work.Cause]int{work.FailedCI: row.CIRounds, work.Conflict: row.ConflictRounds},
	}
	if f.CI.clear() && !seen.CI.State.clear() { // the row is out of date
		f.CI = ciPending
	}
	if f.Unseen.All == github.CheckPending && now.Sub(row.CISince) >= checksEndIn {
		f.Unseen.All = github.CheckFailed
	}
	if row.UpdateOf == row.HeadSHA {
		f.Updating = row.UpdateUntil == nil || now.Before(*row.UpdateUntil)
		f.UpdateFailed = !f.Updating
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
		if cause == work.NewCommits && it.ID > label && !it.Leads {
			f.Rereviews++
		}
		// Only a push can keep a loop going.
		if cause == work.Feedback && it.RequestID == 0 && it.Status == work.RereviewRequested {
			f.Rounds[cause]++
		}
		// Merging the base in can change CI and conflicts, so those count as tried only at the very head.
		// A review, and a fix for feedback, still count after it.
		here := it.HeadSHA == row.HeadSHA || cause != work.FailedCI && cause != work.Conflict && sameChange(row, it.HeadSHA)
		if here && (cause != work.Feedback || it.FeedbackID == row.FeedbackID) {
			f.Tried[cause] = true
		}
	}
	return f
}

func reasked(pull github.Pull, reviewers []string) bool {
	return !slices.ContainsFunc(reviewers, func(login string) bool {
		return !slices.ContainsFunc(pull.RequestedReviewers, func(user github.User) bool { return user.Login == login })
	})
}

// sawHead reports whether the head was there when the last item ended. A
// labelled item can end before its pull request is first read.
func (h history) sawHead(row *db.PullRequest) bool {
	return row.HeadSeenAt.Before(h.last().UpdatedAt) || row.HeadSeenAt.Sub(row.CreatedAt) < time.Minute && row.ReviewedSHA == ""
}
