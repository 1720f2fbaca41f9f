package watch

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/testrun"
)

const (
	jobLogReadBytes = 8 << 20
	// logWaits is how often an outage of the logs is waited out before a check is judged by its name.
	logWaits = 3
)

// jobPair names two finished jobs. Their logs never change, since a job that is run again has a new id.
type jobPair struct{ repo, base, change int64 }

// jobTests are the tests that a job's log names.
type jobTests struct {
	testrun.Tests
	partial bool // the log may have named more
}

// againstBase drops the failures that the base branch has too. It also finds those that merging the base in should mend.
func (pr pullRun) againstBase(ctx context.Context, found ciVerdict, row db.PullRequest, now time.Time) (ciVerdict, error) {
	tip, point, err := pr.BranchPoint(ctx, pr.repo, row.BaseBranch, found.SHA)
	if err != nil {
		return found, err
	}
	onBase, err := pr.checksOfBase(ctx, tip)
	if err != nil {
		return found, err
	}
	var own []github.Check
	for _, check := range found.Checks {
		if inherited, err := pr.inherited(ctx, check, onBase); err != nil {
			return found, err
		} else if !inherited {
			own = append(own, check)
		}
	}
	if len(own) == 0 {
		found.State = ciFailedOnBase
		return found, nil
	}
	found.Checks = own
	if tip == point {
		return found, nil
	}
	atPoint, err := pr.checksOfBase(ctx, point)
	return mendedSince(found, atPoint, onBase, row, now), err
}

func (pr pullRun) checksOfBase(ctx context.Context, sha string) ([]github.Check, error) {
	checks, err := pr.client.Checks(ctx, sha)
	// A token that sees only statuses cannot tell a base without checks from one that it may not read.
	if github.Forbidden(err) {
		return nil, nil
	}
	return checks, err
}

// mendedSince looks for failures that the base no longer has, but had at the branch point or at an earlier reading.
func mendedSince(found ciVerdict, atPoint, onBase []github.Check, row db.PullRequest, now time.Time) ciVerdict {
	blamedBefore := ciState(row.CI) == ciFailedOnBase || ciState(row.CI) == ciMendedOnBase
	var mended []github.Check
	undecided := false
	for _, check := range found.Checks {
		is := func(state github.CheckState, among []github.Check) bool {
			return slices.ContainsFunc(among, func(other github.Check) bool { return other.Name == check.Name && other.State == state })
		}
		wasRed := is(github.CheckFailed, atPoint) || blamedBefore && slices.Contains(row.CIChecks, check.Name)
		if wasRed && !is(github.CheckFailed, onBase) {
			mended, undecided = append(mended, check), undecided || is(github.CheckPending, onBase)
		}
	}
	switch {
	case len(mended) == 0:
	case undecided && blamedBefore:
		found.State, found.Checks = ciFailedOnBase, mended
	case undecided && now.Sub(row.CISince) < checksEndIn:
		found.State, found.Checks = ciPending, nil
	default:
		found.State, found.Checks = ciMendedOnBase, mended
	}
	return found
}

// inherited reports whether a check of the base accounts for the failure of a pull request's check.
func (pr pullRun) inherited(ctx context.Context, check github.Check, onBase []github.Check) (bool, error) {
	for _, other := range onBase {
		if other.Name != check.Name || other.State != github.CheckFailed {
			continue
		}
		if worse, err := pr.jobIsWorse(ctx, jobPair{pr.RepoID, other.JobID, check.JobID}); err != nil || !worse {
			return err == nil, err
		}
	}
	return false, nil
}

// jobIsWorse is false unless the two logs show otherwise.
func (pr pullRun) jobIsWorse(ctx context.Context, jobs jobPair) (bool, error) {
	if worse, known := pr.compared.Get(jobs); known || jobs.base == 0 || jobs.change == 0 {
		return worse, nil
	}
	var tests []jobTests
	for _, job := range []int64{jobs.base, jobs.change} {
		log, err := pr.client.JobLog(ctx, job, jobLogReadBytes)
		if github.Denied(err) || github.Unavailable(err) && pr.r.Waits() >= logWaits {
			pr.r.Log.Warn("A check that also fails on the base is judged without its log", "repo", pr.repo.Name, "number", pr.Number, "error", err)
			return false, nil
		}
		if err != nil || log == "" {
			return false, err
		}
		tests = append(tests, readJobTests(log, jobLogReadBytes))
	}
	worse := breaksMore(tests[0], tests[1])
	pr.compared.Add(jobs, worse)
	return worse, nil
}

func readJobTests(log string, limit int) jobTests {
	tests := testrun.Read(testrun.PlainJobLog(log), nil).Tests
	// A log that was cut falls short of the limit by whatever was not UTF-8.
	return jobTests{Tests: tests, partial: tests.Incomplete || len(log) >= limit-limit/16}
}

// breaksMore reports whether a failed job shows damage that the base's failed job does not.
func breaksMore(base, change jobTests) bool {
	if len(base.Results) == 0 {
		return false
	}
	found := testrun.Compare(base.Tests, change.Tests)
	if !base.partial && !change.partial {
		failsElsewhere := len(base.Failed()) > 0 && len(found.StillFailing) == 0
		return len(found.NewlyFailing)+len(found.Gone) > 0 || failsElsewhere
	}
	// What a partial log lacks may have been in the rest of it, and the cut itself can look like an abort.
	return !change.partial && len(found.Gone) > 0 || slices.ContainsFunc(found.NewlyFailing, func(name string) bool {
		now := change.Results[name]
		return base.Results[name].Passes > 0 || base.Results[now.Package].Passes > 0 || !base.partial && !now.Abort
	})
}
