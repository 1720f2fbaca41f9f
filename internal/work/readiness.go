package work

import "slices"

// ReadyState is how near an open pull request is to its merge.
type ReadyState string

// The states. The zero value is that of a pull request that is closed, or has not been read yet.
const (
	ReadyToMerge   ReadyState = "ready_to_merge"   // GitHub would merge it now
	ReadyForReview ReadyState = "ready_for_review" // it only lacks an approval, or is a draft
	Held           ReadyState = "held"
)

// Mover is who acts next on a pull request.
type Mover string

// The movers. The first three need no person.
const (
	ByFactory    Mover = "factory"
	ByCI         Mover = "ci"
	ByGitHub     Mover = "github"
	ByAuthor     Mover = "author" // of someone else's pull request, or of the newest commits
	ByReviewer   Mover = "reviewer"
	ByMaintainer Mover = "maintainer"
)

// BlockerCode names what stands between a pull request and its merge.
type BlockerCode string

// The codes. The comment beside one says what its blocker's Names or Count hold.
const (
	AtWork        BlockerCode = "at_work"
	AwaitsTurn    BlockerCode = "awaits_turn"
	BudgetSpent   BlockerCode = "budget_spent"
	ItemStopped   BlockerCode = "item_stopped"
	MoreMayFollow BlockerCode = "new_commits"
	UpToAuthor    BlockerCode = "up_to_author"
	FromFork      BlockerCode = "fork"
	Unreadable    BlockerCode = "unreadable" // the error
	Paused        BlockerCode = "paused"     // who took it over

	NotReviewed    BlockerCode = "not_reviewed"
	RereviewsSpent BlockerCode = "rereviews_spent" // counts the reviews
	PartlyReviewed BlockerCode = "partly_reviewed" // counts the files
	MustFindings   BlockerCode = "must_findings"   // counts the findings
	Unanswered     BlockerCode = "unanswered"

	CIRunning       BlockerCode = "ci_running"
	CIFailed        BlockerCode = "ci_failed"         // the checks
	CIFailedOnBase  BlockerCode = "ci_failed_on_base" // the checks
	CIMendedOnBase  BlockerCode = "ci_mended_on_base" // the checks
	CITimedOut      BlockerCode = "ci_timed_out"      // the checks
	CICancelled     BlockerCode = "ci_cancelled"      // the checks
	CIAwaitsPerson  BlockerCode = "ci_awaits_person"  // the checks
	CheckMissing    BlockerCode = "check_missing"     // the checks
	CIUnreadable    BlockerCode = "ci_unreadable"     // the required checks that it cannot see
	Conflicts       BlockerCode = "conflict"
	Behind          BlockerCode = "behind"
	MergeUnknown    BlockerCode = "merge_unknown"
	ChangesAsked    BlockerCode = "changes_requested" // the reviewers
	OpenThreads     BlockerCode = "open_threads"      // counts them
	BlockedByGitHub BlockerCode = "blocked_by_rules"  // the kinds of rule that factory does not judge

	IsDraft       BlockerCode = "draft"
	NeedsApproval BlockerCode = "needs_approval"
)

// Blocker is one thing that stands between a pull request and its merge.
type Blocker struct {
	Code  BlockerCode `json:"code"`
	Names []string    `json:"names,omitempty"`
	Count int         `json:"count,omitempty"`
	// Label is the one that makes factory try again, if any does.
	Label string `json:"label,omitempty"`
	// Tried says that factory has tried to mend it. If that used up its rounds, Setting names their Limit.
	Tried   bool   `json:"tried,omitempty"`
	Setting string `json:"setting,omitempty"`
	Limit   int    `json:"limit,omitempty"`
	// Bot is the bot that is expected to rebase the branch. PushedTo says that it will not, since factory has pushed there.
	Bot      string `json:"bot,omitempty"`
	PushedTo bool   `json:"pushed_to,omitempty"`
}

// Mover is who can remove the blocker.
func (b Blocker) Mover() Mover {
	if b.Bot != "" && !b.PushedTo {
		return ByAuthor
	}
	switch b.Code {
	case AtWork, AwaitsTurn:
		return ByFactory
	case CIRunning:
		return ByCI
	case MergeUnknown:
		return ByGitHub
	case MoreMayFollow, UpToAuthor, FromFork:
		return ByAuthor
	case ChangesAsked, OpenThreads, NeedsApproval, IsDraft:
		return ByReviewer
	}
	return ByMaintainer
}

// Readiness says whether an open pull request can be merged, why not, and who acts next.
type Readiness struct {
	State ReadyState `json:"state,omitempty"`
	// Blockers has the most pressing first. It is empty only for ReadyToMerge.
	Blockers []Blocker `json:"blockers,omitempty"`
	Mover    Mover     `json:"mover,omitempty"`
	// ChecksUnread says that the token may not read every check, so that GitHub's merge state stands in for the rest.
	ChecksUnread bool `json:"checks_unread,omitempty"`
	// Unverified says that factory's own checks could not verify the head.
	Unverified bool `json:"unverified,omitempty"`
}

// ReadinessOf is the readiness that follows from all of a pull request's blockers.
func ReadinessOf(blockers ...Blocker) Readiness {
	holds := func(b Blocker) bool { return b.Code != IsDraft && b.Code != NeedsApproval }
	if first := slices.IndexFunc(blockers, holds); first >= 0 {
		ordered := slices.Concat(blockers[first:], blockers[:first])
		return Readiness{State: Held, Blockers: ordered, Mover: ordered[0].Mover()}
	}
	if len(blockers) > 0 {
		return Readiness{State: ReadyForReview, Blockers: blockers, Mover: ByReviewer}
	}
	return Readiness{State: ReadyToMerge, Mover: ByMaintainer}
}

// Ready reports whether nothing is left for factory or for CI.
func (r Readiness) Ready() bool { return r.State == ReadyToMerge || r.State == ReadyForReview }
