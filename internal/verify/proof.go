package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// Claim is a commit whose tests are meant to fail without the rest of it.
type Claim struct {
	workspace.Plan
	Parent  string
	Verdict work.Verdict // on the commit
	// KeepsBehaviour is the agent's word that no test could tell the commit from its parent.
	KeepsBehaviour bool
}

func notAttempted(why string) work.Proof { return work.Proof{Result: work.NotAttempted, Why: why} }

// Prove lays a commit's test files on its parent, and looks for something that goes red.
func (v *Verifier) Prove(ctx context.Context, claim Claim) (work.Proof, error) {
	settings, mirror := claim.Source.Settings, v.spaces.Git.Mirror(claim.Item.Repo.ID)
	if err := v.spaces.Ensure(ctx, claim.Item, claim.Verdict.SHA); err != nil {
		return work.Proof{}, err
	}
	changed, err := mirror.Changed(ctx, claim.Parent, claim.Verdict.SHA)
	tests := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !inspect.IsTest(name, settings.TestPaths) })
	if proof, settled := claim.withoutRunning(len(tests), len(changed)); settled || err != nil {
		return proof, err
	}
	tree, err := mirror.Graft(ctx, claim.Parent, claim.Verdict.SHA, tests)
	if err != nil {
		return work.Proof{}, err
	}
	alone, err := mirror.Commit(ctx, tree, gitwt.CommitOptions{
		Parents: []string{claim.Parent}, Message: "Add the tests alone", Name: "factory", Email: "factory@localhost",
	})
	if err != nil {
		return work.Proof{}, err
	}
	before, err := v.trialOf(ctx, claim.Plan, claim.Parent, func(trial) bool { return true })
	if err != nil {
		return work.Proof{}, err
	}
	after, err := v.try(ctx, claim.Plan, trialOptions{purpose: workspace.Proof, sha: alone.SHA})
	proof := proofOf(before, after, claim.Verdict)
	proof.Files = work.NamesOf(tests)
	return proof, err
}

func (c Claim) withoutRunning(tests, changed int) (proof work.Proof, settled bool) {
	switch {
	case !c.Source.Settings.WantsProof():
		return notAttempted("`proof` is off for this repository."), true
	case tests == 0:
		return work.Proof{Result: work.NoTests}, true
	case c.KeepsBehaviour:
		return notAttempted("The agent says that the change keeps behaviour as it is."), true
	case tests == changed:
		return notAttempted("The change is only to tests."), true
	case !slices.ContainsFunc(c.Verdict.Checks, func(check work.CheckVerdict) bool { return check.Result == work.CheckPassed }):
		return notAttempted("No check passes that could run the tests."), true
	}
	return proof, false
}

// proofOf counts only the checks that pass with the whole change.
func proofOf(before, after trial, whole work.Verdict) work.Proof {
	if after.brokeSetup && after.again.Failed.Exceeded != nil {
		return notAttempted(after.again.Failed.Exceeded.Reason("With the tests alone, `setup`").Message)
	}
	if after.brokeSetup { // as when it compiles the tests
		return work.Proof{Result: work.Proven, Failures: []work.Failure{*after.again.Failed.Failure()}}
	}
	var red []work.Failure
	var inconclusive []string // checks that may hold the tests, and cannot show it
	for i, outcome := range after.outcomes {
		check := work.CheckVerdict{Result: work.CheckPassed}
		if !outcome.Passed() {
			check = judge(before.outcomes[i], outcome)
		}
		switch {
		case whole.Checks[i].Result != work.CheckPassed, check.Result == work.CheckUnverified,
			!outcome.Passed() && outcome.Outage(), outcome.Exceeded != nil:
			inconclusive = append(inconclusive, outcome.Command)
		// A test that is merely gone has not gone red.
		case check.Result == work.CheckFailed && (check.Gone.Count == 0 || check.Failure.Tests.Count > 0):
			red = append(red, *check.Failure)
		}
	}
	switch {
	case len(red) > 0:
		return work.Proof{Result: work.Proven, Failures: red}
	case len(inconclusive) > 0:
		return notAttempted(fmt.Sprintf("Nothing went red, but %s could not have shown it.", work.NamesOf(inconclusive)))
	}
	return work.Proof{Result: work.NotProven}
}
