package watch

import (
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// mergeStateLag is how long GitHub's merge state is given to catch up with the checks.
const mergeStateLag = 10 * time.Second

// conclude is for a carried pull request on which there is no item left to start.
func conclude(f facts, cfg *config.Config) action {
	holding := slices.Concat(f.contentBlockers(cfg), f.ciBlockers(cfg), f.reviewBlockers())
	// An update runs CI again, so it waits until nothing else would. A missing check may be one that the base has added.
	onlyBehind := f.MergeState == github.StateBehind && !slices.ContainsFunc(holding, func(b work.Blocker) bool { return b.Code != work.CheckMissing })
	if onlyBehind && f.mayUpdate(cfg) {
		return updateFor("It is behind its base, and the rules want it up to date.")
	}
	if len(holding) == 0 {
		holding = f.mergeStateBlockers()
	}
	next := action{Verb: stuck, Blockers: slices.Concat(holding, f.readerBlockers())}
	if len(holding) == 0 {
		next.Verb = ready
		return next
	}
	switch first := holding[0]; {
	case first.Code == work.MergeUnknown:
		next.Verb, next.Unsure = wait, true
	case first.Code == work.CIRunning, first.Code == work.ChangesAsked && f.Reasked:
		next.Verb = wait
	case first.Code == work.BlockedByGitHub && !f.WasBlocked:
		next.Verb, next.Again = wait, mergeStateLag
	}
	return next
}

// contentBlockers are what factory would have dealt with, had it been allowed or able to.
func (f facts) contentBlockers(cfg *config.Config) (found []work.Blocker) {
	if f.Mergeable == github.MergeConflicting {
		found = append(found, f.givenUp(work.Blocker{Code: work.Conflicts}, work.Conflict, cfg))
	}
	if f.Musts > 0 {
		found = append(found, f.givenUp(work.Blocker{Code: work.MustFindings, Count: f.Musts, Label: cfg.FixLabel}, work.Feedback, cfg))
	}
	if f.Asked && cfg.Review.AutoFix {
		found = append(found, f.givenUp(work.Blocker{Code: work.Unanswered, Label: cfg.FixLabel}, work.Feedback, cfg))
	}
	if f.Reviewed && f.Unread > 0 {
		found = append(found, work.Blocker{Code: work.PartlyReviewed, Count: f.Unread, Label: cfg.ReviewLabel})
	}
	return found
}

func (f facts) ciBlockers(cfg *config.Config) []work.Blocker {
	code, bad := map[ciState]work.BlockerCode{
		ciFailed: work.CIFailed, ciFailedOnBase: work.CIFailedOnBase, ciMendedOnBase: work.CIMendedOnBase, ciTimedOut: work.CITimedOut,
		ciCancelled: work.CICancelled, ciAwaiting: work.CIAwaitsPerson, ciMissing: work.CheckMissing,
	}[f.CI]
	switch blocker := (work.Blocker{Code: code, Names: f.Checks}); {
	case f.CI == ciFailed:
		return []work.Blocker{f.givenUp(blocker, work.FailedCI, cfg)}
	case bad:
		blocker.Tried = f.CI == ciMendedOnBase && f.UpdateFailed
		return []work.Blocker{blocker}
	case !f.CI.clear(), f.Unseen.All == github.CheckPending:
		return []work.Blocker{{Code: work.CIRunning}}
	case f.Unseen.Partial && !f.Unseen.Excused && (f.Unseen.All == github.CheckFailed || f.MergeState == github.StateUnstable):
		return []work.Blocker{{Code: work.CIUnreadable}}
	}
	return nil
}

func (f facts) reviewBlockers() (found []work.Blocker) {
	if len(f.Needs.ChangesAsked) > 0 {
		found = append(found, work.Blocker{Code: work.ChangesAsked, Names: f.Needs.ChangesAsked})
	}
	if f.Needs.OpenThreads > 0 {
		found = append(found, work.Blocker{Code: work.OpenThreads, Count: f.Needs.OpenThreads})
	}
	return found
}

// mergeStateBlockers gives GitHub the last word, where factory itself has found nothing.
func (f facts) mergeStateBlockers() []work.Blocker {
	switch state := f.MergeState; {
	case f.Mergeable != github.MergeClean, state == github.StateUnknown, state == github.StateDirty, state == github.StateDraft && !f.Draft:
		return []work.Blocker{{Code: work.MergeUnknown}}
	case state == github.StateBehind:
		return []work.Blocker{{Code: work.Behind, Tried: f.UpdateFailed}}
	case state == github.StateClean, state == github.StateUnstable:
		return nil
	// A draft or a missing approval hides whether a check is in the way too. Only GitHub's summary can speak for those unseen.
	case len(f.Unseen.Required) > 0 && (len(f.readerBlockers()) == 0 || f.Unseen.All != github.CheckPassed):
		return []work.Blocker{{Code: work.CIUnreadable, Names: f.Unseen.Required}}
	case len(f.readerBlockers()) > 0:
		return nil
	}
	return []work.Blocker{{Code: work.BlockedByGitHub, Names: f.Needs.OtherRules}}
}

// readerBlockers are those that leave a pull request ready for review.
func (f facts) readerBlockers() (found []work.Blocker) {
	if f.Draft {
		found = append(found, work.Blocker{Code: work.IsDraft})
	}
	if f.Needs.NeedsApproval {
		found = append(found, work.Blocker{Code: work.NeedsApproval})
	}
	return found
}

// givenUp adds to a blocker why there is no further fix for its cause.
func (f facts) givenUp(blocker work.Blocker, cause work.Cause, cfg *config.Config) work.Blocker {
	on, limit, setting := allowance(cause, cfg)
	if blocker.Tried = on; on && f.Rounds[cause] >= limit {
		blocker.Setting, blocker.Limit = setting, limit
	}
	return blocker
}
