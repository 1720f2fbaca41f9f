package watch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// awaitCI starts following the checks of a commit.
func awaitCI(row *db.PullRequest, sha string, now time.Time) {
	row.CI, row.CISHA, row.CIChecks, row.CIRerun, row.CISince, row.CIDueAt = string(ciPending), sha, nil, false, now, &now
}

// checkCI reads the checks of a pull request's head, or of its merge commit.
func (w *Watcher) checkCI(r *flow.Run) (flow.Ending, error) {
	pr, err := w.begin(r)
	if err != nil {
		return nil, err
	}
	found, err := flow.Step(r, "read", pr.readCI)
	if err != nil || found.SHA == "" {
		return nil, err
	}
	if found.Rerun {
		running, err := pr.rerun(found)
		if err != nil {
			return nil, err
		}
		if running {
			found.State, found.Checks = ciPending, nil
		}
	}
	return pr.recordCI(found), nil
}

func (pr pullRun) readCI(ctx context.Context) (ciVerdict, error) {
	row, err := pr.DB.GetPull(ctx, pr.RepoID, pr.Number)
	if err != nil || row.CIDueAt == nil {
		return ciVerdict{}, err
	}
	now, err := pr.DB.Now(ctx)
	if err != nil {
		return ciVerdict{}, err
	}
	if row.State != work.PullOpen { // the rules are about the head, not the merge commit
		return pr.readChecks(ctx, row.CISHA, nil, now.Sub(row.CISince))
	}
	pausedBy, err := pr.DB.PausedBy(ctx, pr.RepoID, pr.Number)
	if err != nil {
		return ciVerdict{}, err
	}
	found, err := pr.readChecks(ctx, row.CISHA, row.RequiredChecks, now.Sub(row.CISince))
	mayHaveTimedOut := false
	switch {
	case err != nil:
	case found.State == ciFailed:
		found, err = pr.againstBase(ctx, found, row, now)
	case found.State == ciCancelled:
		found, mayHaveTimedOut, err = pr.findTimeouts(ctx, found)
	}
	found.Rerun = pr.r.Config.CI.Fix && pausedBy == "" && !row.CIRerun && (found.State == ciFailed || found.State == ciTimedOut || mayHaveTimedOut)
	return found, err
}

// findTimeouts looks among cancelled jobs for those that Actions stopped at their timeout-minutes.
// unknown says that the token may not ask that about one of them.
func (pr pullRun) findTimeouts(ctx context.Context, found ciVerdict) (_ ciVerdict, unknown bool, _ error) {
	var timedOut []github.Check
	for _, check := range found.Checks {
		if check.JobID == 0 {
			continue
		}
		late, err := pr.client.RanOutOfTime(ctx, check.JobID)
		if err != nil && !github.Denied(err) {
			return found, false, err
		}
		unknown = unknown || err != nil
		if late {
			timedOut = append(timedOut, check)
		}
	}
	if len(timedOut) > 0 {
		found.State, found.Checks = ciTimedOut, timedOut
	}
	return found, unknown, nil
}

// rerun starts the bad jobs of Actions again where that is permitted, and reports whether any is running.
func (pr pullRun) rerun(found ciVerdict) (running bool, err error) {
	asked := map[int64]bool{}
	for _, bad := range found.Checks {
		if bad.RunID == 0 || asked[bad.RunID] {
			continue
		}
		asked[bad.RunID] = true
		started, err := post.Once(pr.r, fmt.Sprintf("rerun-%d", bad.RunID), post.Write[bool]{
			Repo: pr.client, Idempotent: true, // GitHub refuses while the run is going
			// A job that is run again has a new id.
			Look: func(ctx context.Context) (bool, bool, error) {
				checks, err := pr.client.Checks(ctx, found.SHA)
				same := func(c github.Check) bool { return c.RunID == bad.RunID && c.JobID == bad.JobID && c.State == bad.State }
				return true, !slices.ContainsFunc(checks, same), err
			},
			Send: func(ctx context.Context) (bool, error) {
				err := pr.client.RerunFailedJobs(ctx, bad.RunID)
				if github.Invalid(err) || github.Denied(err) {
					return false, nil
				}
				return true, err
			},
		})
		if err != nil {
			return false, err
		}
		running = running || started
	}
	return running, nil
}

func (pr pullRun) recordCI(found ciVerdict) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		return pr.update(ctx, tx, func(row *db.PullRequest, now time.Time) error {
			if row.CISHA != found.SHA || row.CIDueAt == nil { // it is about an old commit
				return nil
			}
			before := *row
			row.CI, row.CIChecks, row.CIRerun = string(found.State), nil, row.CIRerun || found.Rerun
			for _, check := range found.Checks {
				row.CIChecks = append(row.CIChecks, check.Name)
			}
			switch {
			case found.State == ciPending || found.Running:
				row.CIDueAt = &now
			case found.State == ciPassed && now.Sub(row.CISince) < checksAppearIn: // a slower service may yet report
				row.CIDueAt = &now
			case found.State.clear() || row.State != work.PullOpen: // a recheck notices a change
				row.CIDueAt = nil
			default: // a person may run it again
				row.CIDueAt = nextLook(row.CISince, now)
			}
			if found.Rerun && found.State == ciPending {
				row.CISince = now
			}
			if row.State == work.PullOpen && (row.CI != before.CI || !slices.Equal(row.CIChecks, before.CIChecks)) {
				row.DueAt = &now
			}
			if row.State != work.PullMerged || found.State != ciFailed && found.State != ciTimedOut {
				return nil
			}
			return pr.tell(ctx, tx, row, "fails CI after its merge", notify.Message{
				Event: notify.MergeFailed, Tone: notify.Bad,
				Text: fmt.Sprintf("Commit %.7s on %s did not pass: %s.", row.CISHA, row.BaseBranch, work.NameList(row.CIChecks)),
				Next: "Look at the checks, and mend or revert it.",
			})
		})
	}
}

// checkCIFailed leaves checks that cannot be read alone for a while.
func (pr pullRun) checkCIFailed(failure *flow.Failure) flow.Ending {
	pr.r.Log.Warn("The checks of a pull request could not be read", "repo", pr.repo.Name, "number", pr.Number, "error", failure)
	return func(ctx context.Context, tx *db.Tx) error {
		return pr.update(ctx, tx, func(row *db.PullRequest, now time.Time) error {
			row.CIDueAt = nil
			if row.State == work.PullOpen {
				row.CIDueAt = nextLook(row.CISince, now)
			}
			return nil
		})
	}
}
