package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/verify"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// rehearse runs a repository's setup and checks on its base branch, in a workspace like an item's.
func (e *exam) rehearse(ctx context.Context, repo work.Repo, source workspace.Source) {
	if box := e.spaces.Sandbox; box == nil || !box.CanRunCommands() {
		e.note("checks", repo.ConfigName, failed("no command can be run", "mend the sandbox first"))
		return
	}
	plan := samplePlan(repo, source)
	plan.Record = func(_ context.Context, outcome workspace.Outcome) error {
		verdict := e.verdictOn(outcome)
		verdict.Seconds = outcome.Took.Round(time.Millisecond).Seconds()
		e.note(checkOf(outcome.Purpose), repo.ConfigName, verdict)
		return nil
	}
	plan.Announce = func(purpose workspace.Purpose, command string) { e.Running(checkOf(purpose), repo.ConfigName, command) }
	space, err := e.spaces.Enter(ctx, plan)
	if err != nil {
		return // interrupted
	}
	defer space.Leave()
	defer func() { _ = space.Discard() }() // what stays goes with the scratch directory, or when a daemon tidies
	if err = space.SetUp(ctx); err == nil && len(source.Settings.Setup) > 0 {
		e.note("prepared", repo.ConfigName, e.keep(ctx, space))
	}
	reports := 0
	for _, command := range source.Settings.Checks {
		if err == nil {
			var outcome workspace.Outcome
			outcome, err = space.Run(ctx, workspace.Check, command)
			if reports += outcome.Reports; err == nil && outcome.FilledDisk() {
				err = space.SetUp(ctx)
			}
		}
	}
	if _, reported := errors.AsType[*workspace.SetupError](err); err != nil && !reported {
		e.note("checks", repo.ConfigName, failedWith(err, "correct the repository's `env` or `services`, or make room in TMPDIR and the state directory"))
	} else if err == nil && reports == 0 && len(source.Settings.TestReports) > 0 {
		e.note("checks", repo.ConfigName, warning("no check wrote a test report", "correct `test_reports`"))
	}
}

func samplePlan(repo work.Repo, source workspace.Source) workspace.Plan {
	return workspace.Plan{Item: work.Item{Repo: repo}, Suffix: "rehearsal", Source: source, Branch: source.BaseBranch, Base: source.BaseSHA}
}

func checkOf(purpose workspace.Purpose) string {
	if purpose == workspace.Setup {
		return "setup"
	}
	return "checks"
}

func (e *exam) verdictOn(outcome workspace.Outcome) Verdict {
	name := work.Code(work.Shorten(outcome.Command, 80))
	failure := outcome.Failure()
	switch {
	case failure == nil && len(outcome.Unread) > 0:
		return warning(name+" passed. "+outcome.Unread[0].Message, outcome.Unread[0].Next)
	case failure == nil:
		return ok(fmt.Sprintf("%s passed in %.1fs", name, outcome.Took.Seconds()))
	}
	verdict := failed(name+" failed", "correct the command, or what it finds on the base branch")
	judged := verify.JudgeBase(outcome)
	if obstacle, known := outcome.Obstacle(); known && outcome.Purpose == workspace.Setup {
		verdict = failed(name+" failed. "+obstacle.Message, obstacle.Next)
	} else if outcome.Purpose != workspace.Setup && judged.Result == work.CheckUnverified {
		verdict = failed(name+" failed, so changes will be unverified. "+judged.Obstacle.Message, judged.Obstacle.Next)
	} else if outcome.Purpose != workspace.Setup {
		verdict = failed(judged.Sentence()+" Its other tests still guard a change.",
			"mend those tests on the base branch; if they fail only in the sandbox, see what they need of its home, network or programs")
	}
	lines := strings.Split(strings.TrimSpace(e.Masker.Mask(failure.Output)), "\n")
	verdict.Output = strings.Join(append(lines[:min(len(lines), outputLines)], "["+failure.Ending()+"]"), "\n")
	return verdict
}

// clone says what an item's tree would lack.
func (e *exam) clone(ctx context.Context, repo work.Repo, source workspace.Source) {
	if e.spaces.Sandbox == nil { // it decides which hosts may be asked, and its own finding says what is wrong
		return
	}
	leftOut, err := e.spaces.LeftOut(ctx, samplePlan(repo, source))
	if err != nil {
		e.note("clone", repo.ConfigName, failedWith(err, retryGitHub))
	} else if len(leftOut) == 0 {
		e.note("clone", repo.ConfigName, ok("no submodule or LFS file is left out"))
	}
	for _, omission := range leftOut {
		e.note("clone", repo.ConfigName, warning(omission.Message, omission.Next))
	}
}
