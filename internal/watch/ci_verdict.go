package watch

import (
	"context"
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
	ciMendedOnBase ciState = "mended_on_base" // a check failed on the base branch too, and no longer does there
	ciAwaiting     ciState = "awaiting"       // a check waits for a person
	ciMissing      ciState = "missing"        // a required check has not started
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

// ciVerdict is the outcome of a commit's checks.
type ciVerdict struct {
	SHA    string         `json:"sha"`
	State  ciState        `json:"state"`
	Checks []github.Check `json:"checks"` // those behind a bad outcome
	Rerun  bool           `json:"rerun"`  // they get a second chance first
	// Running says that the outcome may change by itself, although it is not pending.
	Running bool `json:"running,omitempty"`
	// Partial says that the token may not read every check.
	Partial bool `json:"partial,omitempty"`
	// NotSeen names the required checks that are either missing or beyond the token, if Partial.
	NotSeen []string `json:"not_seen,omitempty"`
	// Excused says that a check which does not count has not passed.
	Excused bool `json:"excused,omitempty"`
}

// clear reports whether the checks, as far as they can be read, leave nothing to wait for or to mend.
func (s ciState) clear() bool { return s == ciPassed || s == ciNone || s == ciUnreadable }

// checksReading is a commit's checks, with what is needed to judge them.
type checksReading struct {
	Checks   []github.Check
	Required []string
	Partial  bool // the token may not read them all
	Denied   bool // it may read too little to tell that there are none
	Age      time.Duration
}

func (pr pullRun) readChecks(ctx context.Context, sha string, required []string, age time.Duration) (ciVerdict, error) {
	checks, partial, err := pr.client.VisibleChecks(ctx, sha)
	denied := github.Forbidden(err)
	if err != nil && !denied {
		return ciVerdict{}, err
	}
	found := judge(checksReading{Checks: checks, Required: required, Partial: partial || denied, Denied: denied, Age: age})
	found.SHA = sha
	return found, nil
}

// judge settles no failure while a check runs, so that one repair sees them all. A check that waits for a person does not run.
func judge(r checksReading) ciVerdict {
	found, by := ciVerdict{Partial: r.Partial}, map[github.CheckState][]github.Check{}
	for _, check := range r.Checks {
		if !check.Optional || slices.Contains(r.Required, check.Name) {
			by[check.State] = append(by[check.State], check)
		} else if check.State != github.CheckPassed && check.State != github.CheckSkipped {
			found.Excused = true
		}
	}
	pending, missing := by[github.CheckPending], r.missing()
	if r.Partial { // what the token cannot see is not known to be missing
		for _, check := range missing {
			found.NotSeen = append(found.NotSeen, check.Name)
		}
		missing = nil
	}
	found.Running = len(pending) > 0 && r.Age < checksEndIn
	with := func(state ciState, checks []github.Check) ciVerdict {
		found.State, found.Checks = state, checks
		return found
	}
	switch {
	case len(by[github.CheckFailed]) > 0 && !found.Running:
		return with(ciFailed, by[github.CheckFailed])
	case len(by[github.CheckTimedOut])+len(pending) > 0 && !found.Running:
		return with(ciTimedOut, append(by[github.CheckTimedOut], pending...))
	case len(by[github.CheckCancelled]) > 0 && !found.Running:
		return with(ciCancelled, by[github.CheckCancelled])
	case len(by[github.CheckAwaiting]) > 0:
		return with(ciAwaiting, by[github.CheckAwaiting])
	case found.Running, r.Age < checksAppearIn && (len(by) == 0 || len(missing) > 0):
		return with(ciPending, nil)
	case len(missing) > 0:
		return with(ciMissing, missing)
	case r.Denied:
		return with(ciUnreadable, nil)
	case len(by) == 0:
		return with(ciNone, nil)
	}
	return with(ciPassed, nil)
}

// missing lists the required checks that the reading lacks.
func (r checksReading) missing() (checks []github.Check) {
	for _, name := range r.Required {
		if !slices.ContainsFunc(r.Checks, func(check github.Check) bool { return check.Name == name }) {
			checks = append(checks, github.Check{Name: name})
		}
	}
	return checks
}
