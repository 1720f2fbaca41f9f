package verify

import (
	"github.com/atelier-works/factory/internal/testrun"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// verdictOf weighs a trial against the base's, which may be empty if no check failed.
func verdictOf(base, now trial) work.Verdict {
	verdict := work.Verdict{SHA: now.sha, Base: base.sha, Rewritten: work.NamesOf(now.amendedFiles), LeftOut: now.leftOut, Notes: now.notes}
	if now.brokeSetup {
		verdict.Setup = now.again.Failed.Failure()
	}
	for i, outcome := range now.outcomes {
		check := work.CheckVerdict{Command: outcome.Command, Result: work.CheckPassed}
		switch {
		case outcome.Passed():
		case i < len(base.outcomes):
			check = judge(base.outcomes[i], outcome)
		default:
			check.Result, check.Failure = work.CheckFailed, outcome.Failure()
		}
		// It passed with the base's dependencies, which says nothing of the commit's.
		if failed := now.again.Failed; failed != nil && check.Result == work.CheckPassed {
			check.Result, check.Obstacle = work.CheckUnverified, notSetUp(*failed)
		}
		verdict.Checks = append(verdict.Checks, now.doubtIfIncomplete(check))
	}
	verdict.Conclude()
	return verdict
}

// doubtIfIncomplete turns a pass into unverified if the tree lacked a submodule or an LFS file.
func (t trial) doubtIfIncomplete(check work.CheckVerdict) work.CheckVerdict {
	if check.Result == work.CheckPassed && workspace.Incomplete(t.leftOut) {
		check.Result, check.Obstacle = work.CheckUnverified, incompleteClone()
	}
	return check
}

// judge weighs a check that fails against its run on the base.
func judge(base, now workspace.Outcome) work.CheckVerdict {
	check := work.CheckVerdict{Command: now.Command, Result: work.CheckFailed, Failure: now.Failure()}
	switch {
	case now.MirrorFault.Code != "" && now.Exceeded == nil && !failsInTests(now):
		check.Result, check.Obstacle = work.CheckUnverified, now.MirrorFault
		return check
	case base.Passed(), now.Exceeded != nil && base.Exceeded == nil:
		return check
	case now.Exceeded != nil:
		check.Result, check.Obstacle = work.CheckUnverified, now.Exceeded.Reason("On the base commit too, it")
		return check
	case base.Exceeded != nil: // so nothing is known to fail there
		check.Result, check.Obstacle = work.CheckUnverified, base.Exceeded.Reason("It fails, and on the base commit it")
		check.Difference = testrun.Difference(base.Output, now.Output)
		return check
	}
	tests := testrun.Compare(base.Tests, now.Tests)
	baseNamesTests := len(base.Tests.Results) > 0 && !base.Tests.Incomplete
	switch {
	case now.Outage() && base.Outage() && len(tests.NewlyFailing)+len(tests.Gone) == 0: // an outage on both, so it is unverified
	case baseNamesTests && len(tests.NewlyFailing)+len(tests.Gone) > 0:
		check.Failure.Tests, check.Gone, check.OldFailures = work.NamesOf(tests.NewlyFailing), work.NamesOf(tests.Gone), work.NamesOf(tests.StillFailing)
		check.Failure.Unbuilt = now.Tests.OnlyUnbuilt(tests.NewlyFailing)
		return check
	case now.TimedOut && !base.TimedOut, baseNamesTests && len(now.Unread) > 0: // as when it crashes halfway through its report
		return check
	case tests.Comparable && !now.TimedOut:
		check.Result, check.Failure.Tests, check.OldFailures = work.CheckPassed, work.Names{}, work.NamesOf(tests.StillFailing)
		reworded, difference := testrun.FailDifferently(base.Tests, now.Tests, tests.StillFailing)
		check.Reworded, check.Difference, check.CutShort = work.NamesOf(reworded), difference, !testrun.IsLoneRunner(now.Command)
		return check
	}
	check.Result, check.Obstacle, check.Difference = work.CheckUnverified, obstacleOf(now), testrun.Difference(base.Output, now.Output)
	return check
}

func failsInTests(outcome workspace.Outcome) bool {
	failing := outcome.Tests.Failed()
	return len(failing) > 0 && !outcome.Tests.OnlyUnbuilt(failing)
}

// JudgeBase says what a check's run on the base means for the changes to come.
func JudgeBase(outcome workspace.Outcome) work.CheckVerdict {
	check := work.CheckVerdict{Command: outcome.Command, Result: work.CheckPassed, Failure: outcome.Failure()}
	if outcome.Passed() {
		return check
	}
	if outcome.Exceeded != nil {
		check.Result, check.Obstacle = work.CheckUnverified, outcome.Exceeded.Reason("It")
		return check
	}
	unchanged := judge(outcome, outcome)
	if unchanged.Result == work.CheckUnverified {
		return unchanged
	}
	check.Result, check.CutShort = work.CheckFailed, unchanged.CutShort
	return check
}
