package watch

import (
	"fmt"
	"strings"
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
	Busy      bool // an item is at work on it
	Halted    bool // its last item stopped short at this head, and a person was told
	Spent     bool // its last item ran out of budget, and a person was told

	OwnPush bool // factory pushed the head
	HeadAge time.Duration

	Labelled  bool // a person has asked for a review
	Rereviews int  // of people's commits, since that label
	Reviewed  bool // the latest review is of the head
	Unread    int  // source files that it did not get to
	Musts     int  // open findings that must be fixed
	Asked     bool // a person's review waits for an answer

	CI        ciState
	Checks    []string // those behind a bad outcome
	Mergeable github.Mergeable

	Tried  map[work.Cause]bool // at this head; for feedback, since the newest request
	Rounds map[work.Cause]int
}

type verb string

const (
	wait  verb = "wait"
	start verb = "start" // a review, a fix or a repair, by the cause
	ready verb = "ready"
	stuck verb = "stuck" // only a person can take it further
)

// action is what to do next.
type action struct {
	Verb  verb
	Cause work.Cause    // of a start
	Code  string        // of being stuck
	Why   string        // a sentence for a person
	Next  string        // what that person can do about being stuck
	Again time.Duration // how soon time alone may change the answer
	// Unsure says that it is ready unless GitHub finds a conflict, which it looks for whenever the base moves.
	Unsure bool
}

// decide picks the next action. What changes the head comes before what judges
// it, so that no review is paid for a commit that is about to be replaced.
func decide(f facts, cfg *config.Config) action {
	switch {
	case f.Busy:
		return action{Verb: wait, Why: "factory is at work on it."}
	case f.Spent:
		return action{Verb: wait, Why: "Its budget is spent."}
	case !f.OwnPush && f.HeadAge < quietTime && !f.Reviewed:
		return action{Verb: wait, Why: "It has new commits, and more may follow.", Again: quietTime - f.HeadAge}
	case f.Halted && (!f.Own || !f.Asked || !f.may(work.Feedback, cfg)):
		return action{Verb: wait, Why: "Its last item stopped, and waits for a person."}
	case !f.Own:
		return decideForOthers(f, cfg)
	case f.Mergeable == github.MergeConflicting && !f.Halted && f.may(work.Conflict, cfg):
		return action{Verb: start, Cause: work.Conflict, Why: "It conflicts with its base."}
	case f.Asked && f.may(work.Feedback, cfg):
		return action{Verb: start, Cause: work.Feedback, Why: "A reviewer asks for changes."}
	case f.Reviewed && f.Musts > 0 && f.may(work.Feedback, cfg):
		return action{Verb: start, Cause: work.Feedback, Why: fmt.Sprintf("The review left %s.", mustFixText(f.Musts))}
	case f.CI == ciFailed && f.may(work.FailedCI, cfg):
		return action{Verb: start, Cause: work.FailedCI, Why: fmt.Sprintf("CI fails: %s.", names(f.Checks))}
	case !f.Reviewed && (cfg.Review.Auto || f.Labelled):
		return review(f, cfg)
	}
	return conclude(f, cfg)
}

// decideForOthers only ever reviews again. Anything else takes a label.
func decideForOthers(f facts, cfg *config.Config) action {
	switch {
	case f.Reviewed || f.OwnPush || !f.Labelled:
		return action{Verb: wait, Why: "It is up to its author."}
	case f.Fork:
		return action{Verb: wait, Why: "It comes from a fork, so its new commits need a new label."}
	}
	return review(f, cfg)
}

// may reports whether the settings allow one more fix for a cause.
func (f facts) may(cause work.Cause, cfg *config.Config) bool {
	on, limit, _ := allowance(cause, cfg)
	return on && !f.Tried[cause] && f.Rounds[cause] < limit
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

func review(f facts, cfg *config.Config) action {
	next := fmt.Sprintf("Label it `%s` for another review.", cfg.ReviewLabel)
	switch {
	case f.Tried[work.OwnPush] || f.Tried[work.NewCommits]:
		return action{Verb: stuck, Code: "not_reviewed", Why: "The latest review is of another commit.", Next: next}
	case f.OwnPush:
		return action{Verb: start, Cause: work.OwnPush, Why: "factory pushed to it."}
	case f.Rereviews >= maxRereviews:
		why := fmt.Sprintf("It has new commits, and has been reviewed again %d times already.", maxRereviews)
		return action{Verb: stuck, Code: "rereviews_spent", Why: why, Next: next}
	}
	return action{Verb: start, Cause: work.NewCommits, Why: "It has new commits."}
}

// conclude is for one of factory's pull requests on which there is nothing left to start.
func conclude(f facts, cfg *config.Config) action {
	blocked := func(code, why, next string) action { return action{Verb: stuck, Code: code, Why: why, Next: next} }
	fixAgain := fmt.Sprintf("label it `%s` for another round.", cfg.FixLabel)
	switch {
	case f.Mergeable == github.MergeConflicting:
		return blocked("conflict", "It conflicts with its base."+f.givenUp(work.Conflict, cfg), "Merge the base into its branch.")
	case f.Musts > 0:
		return blocked("must_findings", fmt.Sprintf("It has %s.", mustFixText(f.Musts))+f.givenUp(work.Feedback, cfg),
			"Fix them, resolve the threads that you disagree with, or "+fixAgain)
	case f.Asked && cfg.Review.AutoFix:
		return blocked("unanswered", "A reviewer waits for an answer."+f.givenUp(work.Feedback, cfg), "Finish it by hand, or "+fixAgain)
	case f.Reviewed && f.Unread > 0:
		return blocked("partly_reviewed", fmt.Sprintf("The review did not get to %d of its source files.", f.Unread),
			fmt.Sprintf("Label it `%s` to have them read.", cfg.ReviewLabel))
	case f.CI == ciFailed:
		return blocked("ci_failed", fmt.Sprintf("CI fails: %s.", names(f.Checks))+f.givenUp(work.FailedCI, cfg), "Push a fix to its branch.")
	case f.CI == ciFailedOnBase:
		return blocked("ci_failed_on_base", fmt.Sprintf("CI fails, but its base branch fails the same, so no repair was tried: %s.", names(f.Checks)),
			"Mend the base branch, then update this branch.")
	case f.CI == ciTimedOut:
		return blocked("ci_timed_out", fmt.Sprintf("CI timed out: %s.", names(f.Checks)), "Find out why it hangs, then run it again.")
	case f.CI == ciCancelled:
		return blocked("ci_cancelled", fmt.Sprintf("CI was cancelled: %s.", names(f.Checks)), "Run it again.")
	case f.CI == ciUnreadable:
		return blocked("ci_unreadable", "The token may not read its checks.", "Give the token read access to Actions or Checks.")
	case f.CI != ciPassed && f.CI != ciNone:
		return action{Verb: wait, Why: "It waits for CI."}
	case f.Mergeable != github.MergeClean:
		return action{Verb: wait, Why: "GitHub is working out whether it merges.", Again: time.Second, Unsure: true}
	}
	return action{Verb: ready, Why: "It is ready to merge."}
}

// givenUp says why there is no further fix for a cause.
func (f facts) givenUp(cause work.Cause, cfg *config.Config) string {
	switch on, limit, setting := allowance(cause, cfg); {
	case !on:
		return ""
	case f.Rounds[cause] >= limit:
		return fmt.Sprintf(" factory has used up its rounds (`%s` is %d).", setting, limit)
	}
	return " factory has tried, and changed nothing."
}

func mustFixText(count int) string {
	return work.Count(count, "finding", "findings") + " that must be fixed"
}

func names(checks []string) string { return work.Shorten(work.Line(strings.Join(checks, ", ")), 300) }
