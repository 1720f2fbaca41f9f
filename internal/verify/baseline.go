package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// rememberedCommits bounds the memory that the names of their tests take.
const rememberedCommits = 32

// Verifier runs checks. It remembers what they said of recent commits, so that items on one base share its run.
type Verifier struct {
	spaces *workspace.Spaces
	memory *lru.Cache[string, *lastTrial]
}

// lastTrial is the last trial of one commit.
type lastTrial struct {
	turn  chan struct{} // held while the trial is read or made
	trial trial
}

// New returns a Verifier.
func New(spaces *workspace.Spaces) *Verifier {
	memory, _ := lru.New[string, *lastTrial](rememberedCommits) // it fails only for a size below one
	return &Verifier{spaces: spaces, memory: memory}
}

// Baseline says how setup and the checks fare on a commit before anything is changed.
// A check that fails there is CheckFailed if a new failure could be told from the old ones, and else CheckUnverified.
func (v *Verifier) Baseline(ctx context.Context, plan workspace.Plan, sha string) (work.Verdict, error) {
	began := time.Now()
	verdict, settled, err := v.withoutRunning(ctx, plan, sha)
	if settled && err == nil {
		err = v.spaces.Prepared(ctx, plan)
	} else if err == nil {
		// The operator may have removed an obstacle since the last item met it.
		var base trial
		base, err = v.trialOf(ctx, plan, sha, func(t trial) bool { return t.ended.After(began) || !t.hasObstacle() })
		verdict = work.Verdict{SHA: sha, LeftOut: base.leftOut, Notes: base.notes}
		for _, outcome := range base.outcomes {
			verdict.Checks = append(verdict.Checks, base.doubtIfIncomplete(JudgeBase(outcome)))
		}
	}
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		verdict.Setup, verdict.LeftOut, err = failed.Failure(), failed.LeftOut, nil
	}
	verdict.Image = plan.Source.Image
	verdict.Conclude()
	return verdict, err
}

// trialOf returns the remembered trial of a commit if that is usable, and else makes a new one.
func (v *Verifier) trialOf(ctx context.Context, plan workspace.Plan, sha string, usable func(trial) bool) (trial, error) {
	recipe, err := v.spaces.Recipe(ctx, plan)
	if err != nil {
		return trial{}, err
	}
	settings, last := plan.Source.Settings, &lastTrial{turn: make(chan struct{}, 1)}
	key := fmt.Sprintf("%s %s %q %q", recipe, sha, settings.Checks, settings.TestReports)
	if earlier, found, _ := v.memory.PeekOrAdd(key, last); found {
		last = earlier
	}
	select {
	case last.turn <- struct{}{}:
		defer func() { <-last.turn }()
	case <-ctx.Done():
		return trial{}, ctx.Err()
	}
	if last.trial.sha != "" && usable(last.trial) {
		return last.trial, nil
	}
	made, err := v.try(ctx, plan, trialOptions{purpose: workspace.BaseCheck, sha: sha})
	if err == nil {
		last.trial = made
	}
	return made, err
}
