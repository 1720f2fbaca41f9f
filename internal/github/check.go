package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v88/github"
)

// CheckState is how a check stands.
type CheckState string

// A neutral check is skipped.
const (
	CheckPending   CheckState = "pending"
	CheckAwaiting  CheckState = "awaiting" // it waits for a person
	CheckPassed    CheckState = "passed"
	CheckFailed    CheckState = "failed"
	CheckTimedOut  CheckState = "timed_out"
	CheckCancelled CheckState = "cancelled"
	CheckSkipped   CheckState = "skipped"
)

// Check is a check run, a commit status or a job of GitHub Actions.
type Check struct {
	Name    string     `json:"name"`
	State   CheckState `json:"state"`
	Summary string     `json:"summary"`
	// JobID and RunID are zero outside Actions. JobID is also zero for a run
	// that stands in for jobs that have not started.
	JobID int64 `json:"job_id"`
	RunID int64 `json:"run_id"`
	// Optional marks a job that matters only if a rule requires it: its run
	// succeeded without it, or was not started by the commit.
	Optional bool `json:"optional,omitempty"`
}

// checkState reads a conclusion, the status of what has none yet, or the state of a commit status.
func checkState(conclusion string) CheckState {
	switch conclusion {
	case "success":
		return CheckPassed
	case "failure", "error", "startup_failure":
		return CheckFailed
	case "timed_out":
		return CheckTimedOut
	case "cancelled", "stale":
		return CheckCancelled
	case "action_required", "waiting":
		return CheckAwaiting
	case "skipped", "neutral":
		return CheckSkipped
	}
	return CheckPending
}

// Checks lists the latest checks of a commit by name, from whichever of check
// runs, commit statuses and Actions the token may read; a fine-grained token
// cannot read check runs. It says that there are none only if it could have
// seen Actions.
func (c *Client) Checks(ctx context.Context, sha string) ([]Check, error) {
	checks, _, err := c.VisibleChecks(ctx, sha)
	return checks, err
}

// VisibleChecks is Checks, and also reports whether the commit may have others that the token cannot read.
func (c *Client) VisibleChecks(ctx context.Context, sha string) (checks []Check, partial bool, err error) {
	action := fmt.Sprintf("read the checks of %.12s in %s", sha, c.FullName())
	if sha == "" {
		return nil, false, readError(action, ErrNotFound)
	}
	runs, runsErr := c.checkRuns(ctx, sha)
	if runsErr != nil && !Forbidden(runsErr) {
		return nil, false, readError(action, runsErr)
	}
	statuses, err := c.statuses(ctx, sha)
	if err != nil && !Forbidden(err) {
		return nil, false, readError(action, err)
	}
	partial = runsErr != nil || err != nil // check runs mirror the jobs of Actions
	// A server that has Actions turned off answers 404.
	workflows, err := c.workflows(ctx, sha)
	if err != nil && !Forbidden(err) && !errors.Is(err, ErrNotFound) {
		return nil, false, readError(action, err)
	}

	checks = append(workflows.merge(runs), statuses...)
	if len(checks) == 0 && runsErr != nil && err != nil {
		return nil, false, readError(action, &ForbiddenError{
			Message:     "neither check runs nor Actions can be read",
			Permissions: "actions=read or checks=read",
		})
	}
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(a.Name, b.Name) })
	return checks, partial, nil
}

func (c *Client) checkRuns(ctx context.Context, sha string) ([]*gh.CheckRun, error) {
	rest := c.rest()
	return allPages(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		list, resp, err := rest.Checks.ListCheckRunsForRef(ctx, c.owner, c.name, sha,
			&gh.ListCheckRunsOptions{Filter: new("latest"), ListOptions: page})
		if err != nil || list.Total == nil {
			return nil, nil, cmp.Or(err, errIncomplete)
		}
		return list.CheckRuns, resp, nil
	})
}

func checkFromRun(run *gh.CheckRun) Check {
	return Check{
		Name:    run.GetName(),
		State:   checkState(cmp.Or(run.GetConclusion(), run.GetStatus())),
		Summary: strings.TrimSpace(run.GetOutput().GetTitle() + "\n" + run.GetOutput().GetSummary()),
	}
}

// statuses ignores the combined state, which is "pending" when there are none.
func (c *Client) statuses(ctx context.Context, sha string) ([]Check, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		combined, resp, err := rest.Repositories.GetCombinedStatus(ctx, c.owner, c.name, sha, &page)
		if err != nil || combined.TotalCount == nil {
			return nil, nil, cmp.Or(err, errIncomplete)
		}
		return combined.Statuses, resp, nil
	})
	return convert(all, func(s *gh.RepoStatus) Check {
		return Check{Name: s.GetContext(), State: checkState(s.GetState()), Summary: s.GetDescription()}
	}), err
}

// CIAccess says which of the APIs of CI a token may read.
type CIAccess struct {
	CheckRuns, Statuses, Actions bool
}

// CIAccess tries each on a commit.
func (c *Client) CIAccess(ctx context.Context, sha string) (CIAccess, error) {
	_, runsErr := c.checkRuns(ctx, sha)
	_, statusesErr := c.statuses(ctx, sha)
	_, actionsErr := c.workflows(ctx, sha)
	if errors.Is(actionsErr, ErrNotFound) { // the server has Actions turned off, so nothing is hidden
		actionsErr = nil
	}
	for _, err := range []error{runsErr, statusesErr, actionsErr} {
		if err != nil && !Forbidden(err) {
			return CIAccess{}, readError(fmt.Sprintf("read the checks of %.12s in %s", sha, c.FullName()), err)
		}
	}
	return CIAccess{CheckRuns: runsErr == nil, Statuses: statusesErr == nil, Actions: actionsErr == nil}, nil
}
