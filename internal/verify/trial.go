package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// trialOptions says how to run the checks once.
type trialOptions struct {
	purpose    workspace.Purpose
	sha        string
	setUpAgain bool
	// strict undoes what each check rewrites, so that the next sees the commit as it is.
	strict bool
	// waitOut may be nil. Its error ends a trial whose setup has failed.
	waitOut func(workspace.Outcome) error
}

// trial is one run of all the checks, in a fresh tree.
type trial struct {
	sha      string
	outcomes []workspace.Outcome // in the order of the checks
	ended    time.Time

	again        workspace.Again
	brokeSetup   bool     // setup fails on this commit and not on the base, so no check was run
	rewritten    string   // the commit's tree as the checks left it, if they edited it
	amendedFiles []string // the files in which the commit already holds such edits
	leftOut      []work.Reason
	notes        []work.Reason
}

func (t trial) allPassed() bool {
	return !slices.ContainsFunc(t.outcomes, func(o workspace.Outcome) bool { return !o.Passed() })
}

func (t trial) metLimit() bool {
	return slices.ContainsFunc(t.outcomes, func(o workspace.Outcome) bool { return o.Exceeded != nil })
}

func (t trial) hasObstacle() bool {
	return slices.ContainsFunc(t.outcomes, func(o workspace.Outcome) bool { return JudgeBase(o).Result == work.CheckUnverified })
}

// usableSince accepts a remembered trial, unless it met a limit before then. The limits and the host's free memory may have changed.
func usableSince(then time.Time) func(trial) bool {
	return func(t trial) bool { return t.ended.After(then) || !t.metLimit() }
}

// failsOnlyInTests reports whether every failure is of a suite that ran to its end with all its hosts up.
func (t trial) failsOnlyInTests() bool {
	return !slices.ContainsFunc(t.outcomes, func(o workspace.Outcome) bool {
		return !o.Passed() && (len(o.Tests.Failed()) == 0 || o.Tests.Stopped || o.Outage() || o.Exceeded != nil)
	})
}

// MakeReady prepares, ahead of need, the tree in which a plan's next commit is checked.
func (v *Verifier) MakeReady(ctx context.Context, plan workspace.Plan) error {
	if len(plan.Source.Settings.Checks) == 0 || !v.spaces.Sandbox.CanRunCommands() {
		return nil
	}
	return v.spaces.MakeReady(ctx, planFor(plan, workspace.Check))
}

func planFor(plan workspace.Plan, purpose workspace.Purpose) workspace.Plan {
	plan.Suffix = string(purpose)
	return plan
}

// inFreshTree throws the tree away afterwards, since what one run of the checks leaves could make the next pass.
func (v *Verifier) inFreshTree(ctx context.Context, plan workspace.Plan, do func(*workspace.Space) error) error {
	space, err := v.spaces.Enter(ctx, plan)
	if err != nil {
		return err
	}
	defer space.Leave()
	return errors.Join(do(space), space.Discard())
}

func (v *Verifier) try(ctx context.Context, plan workspace.Plan, opts trialOptions) (t trial, err error) {
	t.sha = opts.sha
	err = v.inFreshTree(ctx, planFor(plan, opts.purpose), func(space *workspace.Space) (err error) {
		if t.again, err = space.Prepare(ctx, workspace.Want{SHA: opts.sha, SetUpAgain: opts.setUpAgain}); err != nil {
			return err
		}
		t.leftOut = space.LeftOut
		if t.again.Failed != nil && opts.waitOut != nil {
			if err := opts.waitOut(*t.again.Failed); err != nil {
				return err
			}
		}
		if t.again.Failed != nil && opts.purpose != workspace.BaseCheck {
			if opts.setUpAgain {
				return nil
			}
			if t.brokeSetup, err = v.setupRepeatsOnBase(ctx, plan, t.again); err != nil || t.brokeSetup {
				return err
			}
		}
		return t.runChecks(ctx, space, opts, plan.Source.Settings.Checks)
	})
	t.ended, t.notes = time.Now(), t.remarks(plan)
	return t, err
}

func (t *trial) runChecks(ctx context.Context, space *workspace.Space, opts trialOptions, commands []string) (err error) {
	for i, command := range commands {
		if opts.strict && i > 0 {
			if err := space.Tree.Restore(ctx); err != nil {
				return err
			}
		}
		outcome, err := space.Run(ctx, opts.purpose, command)
		if err != nil {
			return err
		}
		t.outcomes = append(t.outcomes, outcome)
		if outcome.FilledDisk() && i+1 < len(commands) {
			if _, err := space.Prepare(ctx, workspace.Want{SHA: opts.sha, SetUpAgain: opts.setUpAgain}); err != nil {
				return err
			}
		}
	}
	if opts.purpose == workspace.Check && !opts.strict && !t.metLimit() { // a check that was killed may have left half an edit
		t.rewritten, err = space.Tree.Rewritten(ctx)
	}
	return err
}

// setupRepeatsOnBase reports whether setup can run a second time on the base, in the same way and
// without secrets. If so, its failure on a commit lies with that commit.
func (v *Verifier) setupRepeatsOnBase(ctx context.Context, plan workspace.Plan, onCommit workspace.Again) (repeats bool, err error) {
	if onCommit.Failed.Outage() {
		return false, nil
	}
	err = v.inFreshTree(ctx, planFor(plan, workspace.Setup), func(space *workspace.Space) error {
		again, err := space.Prepare(ctx, workspace.Want{SHA: plan.Base, SetUpAgain: true, FromNothing: onCommit.FromNothing})
		repeats = again.Failed == nil
		return err
	})
	return repeats, err
}

// remarks are what a reader has to know about the trial as a whole.
func (t trial) remarks(plan workspace.Plan) (notes []work.Reason) {
	settings, reports := plan.Source.Settings, 0
	for _, outcome := range t.outcomes {
		notes, reports = append(notes, outcome.Unread...), reports+outcome.Reports
	}
	if len(settings.TestReports) > 0 && len(t.outcomes) > 0 && reports == 0 {
		notes = append(notes, work.Reason{
			Code: "missing_report", Message: fmt.Sprintf("No check wrote a test report at %s.", work.NamesOf(settings.TestReports)),
			Next: "If the tests ran, correct `test_reports`.",
		})
	}
	if t.brokeSetup && len(settings.SetupSecrets) > 0 {
		notes = append(notes, work.Reason{
			Code: "setup_without_secrets", Message: "On a change's code, `setup` runs without `setup_secrets`.",
			Next: "A new private dependency has to be added on the base branch first.",
		})
	}
	return notes
}
