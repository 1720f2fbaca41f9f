package watch

import (
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// quietTime lets a person finish pushing.
	quietTime = 5 * time.Minute
	// maxRereviews is how often a person's new commits are reviewed for one label.
	maxRereviews = 3
)

// facts is all that the next action on an open pull request depends on.
type facts struct {
	Own, Fork bool
	Bot       string // the author of a dependency update
	Repaired  bool   // its head holds a change of factory's
	PausedBy  string // who has taken it over
	Busy      bool   // an item is at work on it
	Halted    bool   // its last item stopped short at this head, and a person was told
	Spent     bool   // its last item ran out of budget, and a person was told

	OwnPush bool // factory pushed the head
	HeadAge time.Duration

	Labelled  bool // a person has asked for a review
	Rereviews int  // of people's commits, since that label
	Reviewed  bool // the latest review is of the head
	Unread    int  // source files that it did not get to
	Musts     int  // open findings that must be fixed
	Asked     bool // a review waits for an answer
	ByPerson  bool // a person wrote it, and no fix has been tried for it

	CI        ciState
	Checks    []string // those behind a bad outcome
	Mergeable github.Mergeable

	MergeState github.MergeState
	Needs      github.Requirements
	Draft      bool
	Reasked    bool // all who request changes have been asked to review again
	WasBlocked bool // the last look, too, found it blocked by a rule that factory does not judge
	Unseen     unseen

	Updating     bool // GitHub has been asked to merge the base in
	UpdateFailed bool // it was asked at this head, and did not

	Tried  map[work.Cause]bool // at this head; for feedback, since the newest request
	Rounds map[work.Cause]int
}

// unseen is what is known of the checks that factory does not judge.
type unseen struct {
	Partial  bool              // the token may not read them all
	Excused  bool              // one that it read has not passed, and does not count
	Required []string          // those that the rules require, and that it cannot see
	All      github.CheckState // GitHub's summary of every check, if it gives one
}

type verb string

const (
	wait   verb = "wait"
	start  verb = "start"  // a review, a fix or a repair, by the cause
	update verb = "update" // have GitHub merge the base in
	ready  verb = "ready"
	stuck  verb = "stuck" // only a person can take it further
)

// action is what to do next.
type action struct {
	Verb     verb
	Cause    work.Cause // of a start
	Why      string     // of a start or an update, as a sentence
	Blockers []work.Blocker
	Again    time.Duration // how soon time alone may change the answer
	// Unsure says that GitHub is working out whether it merges, as it does whenever
	// the base moves. Meanwhile the pull request stays as ready as it was.
	Unsure bool
}

func waitFor(code work.BlockerCode) action {
	return action{Verb: wait, Blockers: []work.Blocker{{Code: code}}}
}

func stuckOn(blocker work.Blocker) action {
	return action{Verb: stuck, Blockers: []work.Blocker{blocker}}
}

func startFor(cause work.Cause, why string) action {
	return action{Verb: start, Cause: cause, Why: why, Blockers: []work.Blocker{{Code: work.AtWork}}}
}

func updateFor(why string) action {
	return action{Verb: update, Why: why, Blockers: []work.Blocker{{Code: work.AtWork}}}
}

// decide picks the next action. What changes the head comes before what judges
// it, so that no review is paid for a commit that is about to be replaced.
func decide(f facts, cfg *config.Config) action {
	switch {
	case f.PausedBy != "":
		return action{Verb: wait, Blockers: []work.Blocker{{Code: work.Paused, Names: []string{f.PausedBy}}}}
	case f.Busy, f.Updating:
		return waitFor(work.AtWork)
	case f.Spent:
		return waitFor(work.BudgetSpent)
	case !f.OwnPush && f.HeadAge < quietTime && !f.Reviewed:
		next := waitFor(work.MoreMayFollow)
		next.Again = quietTime - f.HeadAge
		return next
	case f.Halted && (!f.Own || !f.mayAnswer(cfg)):
		return waitFor(work.ItemStopped)
	case f.Bot != "":
		return decideForBot(f, cfg)
	case !f.Own:
		return decideForOthers(f, cfg)
	case f.Mergeable == github.MergeConflicting && !f.Halted && f.may(work.Conflict, cfg):
		return startFor(work.Conflict, "It conflicts with its base.")
	case f.mayAnswer(cfg):
		return startFor(work.Feedback, "A reviewer asks for changes.")
	case f.Reviewed && f.Musts > 0 && f.may(work.Feedback, cfg):
		return startFor(work.Feedback, fmt.Sprintf("The review left %s that must be fixed.", work.Count(f.Musts, "finding", "findings")))
	case f.CI == ciMendedOnBase && f.mayUpdate(cfg):
		return updateFor(fmt.Sprintf("Its base has been mended since CI failed: %s.", work.NameList(f.Checks)))
	case f.CI == ciFailed && f.may(work.FailedCI, cfg):
		return repairCI(f)
	case !f.Reviewed && (cfg.Review.Auto || f.Labelled):
		return review(f, cfg)
	}
	return conclude(f, cfg)
}

// decideForOthers only ever reviews again. Anything else takes a label.
func decideForOthers(f facts, cfg *config.Config) action {
	switch {
	case f.Reviewed || f.OwnPush || !f.Labelled:
		return waitFor(work.UpToAuthor)
	case f.Fork:
		return waitFor(work.FromFork)
	}
	return review(f, cfg)
}

// may reports whether the settings allow one more fix for a cause.
func (f facts) may(cause work.Cause, cfg *config.Config) bool {
	on, limit, _ := allowance(cause, cfg)
	return on && !f.Tried[cause] && f.Rounds[cause] < limit
}

// mayAnswer lets a person's request past the limit on rounds, which is there to end loops.
func (f facts) mayAnswer(cfg *config.Config) bool {
	return f.Asked && (f.may(work.Feedback, cfg) || f.ByPerson && cfg.Review.AutoFix && !f.Tried[work.Feedback])
}

func (f facts) mayUpdate(cfg *config.Config) bool {
	return cfg.CI.FixConflicts && !f.UpdateFailed && f.Mergeable != github.MergeConflicting
}

func allowance(cause work.Cause, cfg *config.Config) (on bool, limit int, setting string) {
	switch cause {
	case work.FailedCI:
		return cfg.CI.Fix, cfg.CI.MaxFixRounds, "ci.max_fix_rounds"
	case work.Conflict:
		return cfg.CI.FixConflicts, cfg.CI.MaxFixRounds, "ci.max_fix_rounds"
	default:
		return cfg.Review.AutoFix, cfg.Review.MaxFixRounds, "review.max_fix_rounds"
	}
}

func repairCI(f facts) action {
	return startFor(work.FailedCI, fmt.Sprintf("CI fails: %s.", work.NameList(f.Checks)))
}

func review(f facts, cfg *config.Config) action {
	switch {
	case f.Tried[work.OwnPush] || f.Tried[work.NewCommits]:
		return stuckOn(work.Blocker{Code: work.NotReviewed, Label: cfg.ReviewLabel})
	case f.OwnPush:
		return startFor(work.OwnPush, "factory pushed to it.")
	case f.Rereviews >= maxRereviews:
		return stuckOn(work.Blocker{Code: work.RereviewsSpent, Count: maxRereviews, Label: cfg.ReviewLabel})
	}
	return startFor(work.NewCommits, "It has new commits.")
}
