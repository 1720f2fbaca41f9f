package watch

import (
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/github"
)

// ciState is how the checks of a commit stand, taken together.
type ciState string

const (
	ciPending      ciState = "pending"
	ciPassed       ciState = "passed"
	ciNone         ciState = "none"
	ciFailed       ciState = "failed"
	ciFailedOnBase ciState = "failed_on_base" // every check that fails also fails on the base branch
	ciTimedOut     ciState = "timed_out"
	ciCancelled    ciState = "cancelled"
	ciUnreadable   ciState = "unreadable"
)

const (
	// checksAppearIn is how long a commit without checks is given to get some.
	checksAppearIn = 2 * time.Minute
	// checksEndIn is GitHub's own limit for a job.
	checksEndIn = 6 * time.Hour
)

// verdict is the outcome of a commit's checks.
type verdict struct {
	SHA    string         `json:"sha"`
	State  ciState        `json:"state"`
	Checks []github.Check `json:"checks"` // those behind a bad outcome
	Rerun  bool           `json:"rerun"`  // they get a second chance first
}

// judge settles nothing while a check runs, so that one repair sees every failure.
func judge(checks []github.Check, age time.Duration) verdict {
	in := func(state github.CheckState) []github.Check {
		return slices.DeleteFunc(slices.Clone(checks), func(check github.Check) bool { return check.State != state })
	}
	pending, failed, timedOut, cancelled := in(github.CheckPending), in(github.CheckFailed), in(github.CheckTimedOut), in(github.CheckCancelled)
	switch {
	case len(checks) == 0 && age < checksAppearIn, len(pending) > 0 && age < checksEndIn:
		return verdict{State: ciPending}
	case len(checks) == 0:
		return verdict{State: ciNone}
	case len(failed) > 0:
		return verdict{State: ciFailed, Checks: failed}
	case len(timedOut)+len(pending) > 0:
		return verdict{State: ciTimedOut, Checks: append(timedOut, pending...)}
	case len(cancelled) > 0:
		return verdict{State: ciCancelled, Checks: cancelled}
	}
	return verdict{State: ciPassed}
}
