// Package verify finds out what a repository's checks say about a commit. They run
// in a tree that no agent has touched, and a failure is weighed against the base.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// Request asks for the verdict on a commit.
type Request struct {
	workspace.Plan
	SHA string
	// Baseline is the commit whose failures do not count against SHA.
	Baseline string
	// Amend makes a commit, in place of SHA, of the tree that the checks have
	// rewritten. If inspection refuses that, it returns why and no commit.
	Amend func(ctx context.Context, tree string) (sha string, refusal []string, err error)
	// WaitOut is told of a setup command that fails on SHA. If it returns an error, there is no verdict yet.
	WaitOut func(workspace.Outcome) error
}

// Commit returns the verdict on a commit, or on the one that Amend made of it.
func (v *Verifier) Commit(ctx context.Context, req Request) (work.Verdict, error) {
	began := time.Now()
	if verdict, settled, err := v.withoutRunning(ctx, req.Plan, req.SHA); settled || err != nil {
		return verdict, err
	}
	now, err := v.try(ctx, req.Plan, trialOptions{purpose: workspace.Check, sha: req.SHA, waitOut: req.WaitOut})
	if err == nil && now.rewritten != "" {
		now, err = v.tryRewritten(ctx, req, now)
	}
	if err != nil || now.allPassed() || now.brokeSetup {
		return verdictOf(trial{}, now), err
	}
	base, err := v.trialOf(ctx, req.Plan, req.Baseline, usableSince(began))
	if err != nil {
		return work.Verdict{}, err
	}
	// What setup made of the base may be out of date for the commit.
	if sendsBack(verdictOf(base, now)) && !now.again.Ran && len(req.Source.Settings.Setup) > 0 {
		if now, err = v.tryAfterSetup(ctx, req.Plan, now); err != nil {
			return work.Verdict{}, err
		}
	}
	// A registry, say, may have gone down since the base was checked.
	if sendsBack(verdictOf(base, now)) && !now.failsOnlyInTests() {
		base, err = v.trialOf(ctx, req.Plan, req.Baseline, func(t trial) bool { return t.ended.After(began) })
	}
	return verdictOf(base, now), err
}

// sendsBack reports whether a verdict would send the commit back to the agent.
func sendsBack(verdict work.Verdict) bool {
	return slices.ContainsFunc(verdict.Checks, func(c work.CheckVerdict) bool { return c.Result == work.CheckFailed || c.Difference != "" })
}

// tryRewritten runs the checks once more, on a commit that holds what they rewrote.
func (v *Verifier) tryRewritten(ctx context.Context, req Request, first trial) (trial, error) {
	sha, refusal, err := req.Amend(ctx, first.rewritten)
	if err != nil {
		return trial{}, err
	}
	second, err := v.try(ctx, req.Plan, trialOptions{purpose: workspace.Check, sha: cmp.Or(sha, req.SHA), strict: true, waitOut: req.WaitOut})
	if err != nil {
		return trial{}, err
	}
	if len(refusal) > 0 {
		second.notes = append(second.notes, work.Reason{
			Code: "rewrite_refused", Message: fmt.Sprintf("A check rewrites files, and that was not committed: %s.", work.NamesOf(refusal)),
		})
	}
	second.amendedFiles, err = v.spaces.Git.Mirror(req.Item.Repo.ID).Changed(ctx, req.SHA, second.sha)
	return second, err
}

// tryAfterSetup keeps the first trial if setup cannot be repeated, as when it needs its secrets.
func (v *Verifier) tryAfterSetup(ctx context.Context, plan workspace.Plan, first trial) (trial, error) {
	second, err := v.try(ctx, plan, trialOptions{purpose: workspace.Check, sha: first.sha, setUpAgain: true, strict: true})
	if err != nil || second.again.Failed != nil {
		return first, err
	}
	second.amendedFiles, second.notes = first.amendedFiles, first.notes
	return second, nil
}

// withoutRunning is the verdict where there is no check, or no sandbox to run one in.
func (v *Verifier) withoutRunning(ctx context.Context, plan workspace.Plan, sha string) (verdict work.Verdict, settled bool, err error) {
	commands, box := plan.Source.Settings.Checks, v.spaces.Sandbox
	if len(commands) > 0 && box.CanRunCommands() {
		return verdict, false, nil
	}
	verdict.SHA = sha
	for _, command := range commands {
		verdict.Checks = append(verdict.Checks, work.CheckVerdict{
			Command: command, Result: work.CheckUnverified,
			Obstacle: work.Reason{Code: "no_sandbox", Message: "The checks were not run. " + box.Describe()},
		})
	}
	verdict.Conclude()
	verdict.LeftOut, err = v.spaces.LeftOut(ctx, plan)
	return verdict, true, err
}
